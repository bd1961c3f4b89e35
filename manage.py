#!/usr/bin/env python
from cotermsite.cli import main

if __name__ == "__main__":
    main()
