"""Other systems: the tokens with which they call Coterm, and the sources that it pulls from."""
