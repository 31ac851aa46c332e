"""Sentences, words and the features that models read."""
