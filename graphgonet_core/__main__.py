"""`python -m graphgonet_core`, for where the `graphgonet` command is not on the path."""

from graphgonet_core.cli.main import main

if __name__ == "__main__":
    main()
