# The tests run against an installed tree, so nothing is built for them here: see tests/run.
