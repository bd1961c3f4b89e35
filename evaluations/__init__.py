"""How good it is: the corpus, gold labels, runs, exemplars and the guardrail board."""
