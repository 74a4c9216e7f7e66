"""From findings and the ledger to a verdict. Of any claim it sees a gain, an error and a threshold."""
