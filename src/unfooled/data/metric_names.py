"""Which way the well-known metrics point. Any word that is not listed here could turn one round."""

import re

_HIGHER = """
    acc accuracy balancedacc balancedaccuracy binaryaccuracy categoricalaccuracy sparsecategoricalaccuracy
    auc auroc rocauc aucroc rocaucovr rocaucovo auprc aupr aucpr prauc ap averageprecision map map50 map5095
    f1 f2 fbeta fmeasure precision recall sensitivity specificity ppv npv tpr tnr mcc matthewscorrcoef kappa
    cohenkappa r2 rsquared explainedvariance pearson pearsonr spearman spearmanr cindex concordance iou miou
    dice jaccard ndcg mrr bleu rouge rouge1 rouge2 rougel meteor exactmatch psnr ssim reward loglikelihood
"""
_LOWER = """
    loss logloss mlogloss binarylogloss multilogloss crossentropy binarycrossentropy categoricalcrossentropy
    sparsecategoricalcrossentropy bce nll perplexity ppl err error errorrate mse rmse msle rmsle mae mape
    smape mase l1 l2 squarederror rootsquarederror squaredlogerror rootsquaredlogerror absoluteerror
    medianabsoluteerror absolutepercentageerror maxerror deviance poissondeviance gammadeviance hingeloss
    hammingloss pinballloss brier brierloss ece crps wer cer fpr fnr fid aic bic latency
"""
_QUALIFIERS = """
    train training val valid validation dev test eval holdout cv oof metric metrics summary json yaml best
    final last epoch mean avg macro micro weighted score scores
"""
_SIGNS = dict.fromkeys(_HIGHER.split(), 1) | dict.fromkeys(_LOWER.split(), -1)


def known_sign(name: str, lowest: float, highest: float) -> int | None:
    """1 where higher is better and -1 where lower is, if the name says so and the scores' range agrees.

    >>> [known_sign(name, 0.2, 0.4) for name in ("metrics.val_f1", "valLoss", "aucs", "auc_drop", "1-auc")]
    [1, -1, 1, None, None]

    scikit-learn negates losses, and its users often name the result `rmse`, or negate it back:

    >>> known_sign("neg_rmse", -4, -2), known_sign("rmse", -4, -2), known_sign("neg_rmse", 2, 4)
    (1, None, None)
    """
    name = re.sub(r"(?i)(top|@|_at)[_-]?\d+", " ", re.sub("^-", "neg_", name))
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\x00-\x7f]", name)]
    words = [word for word in words if word not in _QUALIFIERS.split()]
    negated = words[:1] in (["neg"], ["negative"])
    joined = "".join(words[1:] if negated else words)
    sign = _SIGNS.get(joined) or _SIGNS.get(joined.removesuffix("s"))
    if sign is None or (sign < 0 and (highest > 0 if negated else lowest < 0)):
        return None
    return -sign if negated else sign
