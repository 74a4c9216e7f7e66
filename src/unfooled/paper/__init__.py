"""What a paper reports beside the verdict, as functions of labels, predictions and fitted models."""
