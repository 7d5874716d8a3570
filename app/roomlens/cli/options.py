"""The options that several commands share."""

from typing import Annotated

from typer import Option

from roomlens.output import Format

LakeOption = Annotated[
    str | None, Option("--lake", metavar="PATH", help="A folder or s3:// prefix. Else ROOMLENS_LAKE, else ./lake.")
]
FormatOption = Annotated[Format, Option("--format", help="How rows are printed.")]
SecondLookOption = Annotated[
    int | None,
    Option(
        "--second-look",
        metavar="N",
        min=0,
        help="Photos that the stronger model may see; 0 turns it off. Else 2,000 or 1% of them, whichever is more.",
    ),
]
