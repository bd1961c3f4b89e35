"""Live acceptance: a real model, verified before the first token, against the behaviours that its tier requires."""
