"""Reading feeds as people have them."""
