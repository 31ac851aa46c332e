"""`nutgraf batch`: rows become tasks, workers make records of them, and an output keeps those.

Every way of running yields the records in input order, so the number written is the place to
carry on from.
"""
