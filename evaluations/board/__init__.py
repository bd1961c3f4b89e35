"""The guardrail board: what is watched, the band that it must keep, and what a breach sets off."""
