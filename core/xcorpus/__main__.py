"""`python -m xcorpus` is `xc`."""

from xcorpus.cli.app import main

if __name__ == "__main__":
    main()
