"""Every level at which the scans call something suspicious, each with its reason.

They are set by hand. The scans share them, so that a word such as "nearly" means one thing.
"""

CHANCE = 0.001
"""The p-value that counts as evidence. With a dozen scans, luck then blocks one sound table in a hundred."""
FORMULA = 0.999
"""The share of a target's variance that only arithmetic explains. The rest allows for rounded cells."""
EXACT = 0.98
"""A rule that holds this often is a definition with a few typing errors, not a finding."""
NEARLY = 0.85
"""Real predictors come this close to perfect only in easy tables, where other columns do well too."""
MOST = 0.5
"""A majority: of rows, of variance, or of the errors that a guess would make."""
CLEAR = 0.3
"""A correlation that a model can live on. It equals an AUC of 0.65."""
MARKED = 0.1
"""A share of rows or of variance below which a fault can hardly move a score."""
REPEATED = 0.2
"""The share of rows with a repeated name that a design gives. Registers have fewer, from the odd return."""
HANDFUL = 5
"""As many terms as a person puts in a rule, and the fewest rows, columns or levels that show a pattern."""
FEW = 10
"""A column with no more values than this is a set of categories, and a count under it is an anecdote."""
ENOUGH = 50
"""With this many units in each class, honest measurements overlap somewhere."""
APART = 3.3
"""SDs between separate clumps. The halves of one bell curve lie 2.7 apart, and luck adds some."""
TWINS = 0.75
"""Agreement with the nearest row that noisy labels reach only if that row is the same subject."""
STRAIGHT = 0.01
"""In radians. In three columns, luck puts one row in a hundred this near a line through two neighbours."""
