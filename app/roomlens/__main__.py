from roomlens.cli import main

main()
