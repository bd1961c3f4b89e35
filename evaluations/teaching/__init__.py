"""From holds to shapes, to exemplars, to a proposed recognizer, to a lead's decision."""
