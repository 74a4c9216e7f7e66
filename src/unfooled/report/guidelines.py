"""The items of two reporting guidelines, by their numbers and in our own words."""

from typing import NamedTuple


class Item(NamedTuple):
    number: str
    question: str
    topics: str = ""
    """Those of the methods, the results and the pointers that bear on it, between spaces."""
    settled: bool = False
    """Whether evidence on its first topic answers it whole. Otherwise the author has something to add."""


class Guideline(NamedTuple):
    name: str
    reference: str
    items: list[Item]


TRIPOD = Guideline(
    "TRIPOD+AI",
    "Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated guidance for reporting"
    " clinical prediction models that use regression or machine learning methods. BMJ 385:e078378."
    " doi:10.1136/bmj-2023-078378",
    [
        Item("1", "Does the title name the kind of study, the population and the outcome?"),
        Item("2", "Does the abstract follow the guideline's own list for abstracts?"),
        Item("3a", "What is the clinical need, and which models exist already?"),
        Item("3b", "For whom is the model, who would use it, and at which point in care?"),
        Item("3c", "Which health inequalities are known in this population?"),
        Item("4", "What is the aim: to develop a model, to evaluate one, or both?", "claim"),
        Item(
            "5a", "Where does each data set come from, why was it used, and whom does it represent?", "inputs"
        ),
        Item("5b", "When were participants recruited, and until when were they followed?"),
        Item("6a", "In which setting, and at how many centres?"),
        Item("6b", "Who was eligible?"),
        Item("6c", "Which treatments were given, and how did the analysis deal with them?"),
        Item("7", "How were the data cleaned and checked, and alike for all groups?", "preparation"),
        Item("8a", "What is the outcome, over what time, and how was it assessed?", "table"),
        Item("8b", "If the outcome takes judgement, who judged it?"),
        Item("8c", "Was it judged blind?"),
        Item("9a", "How were the candidate predictors chosen?", "table roles"),
        Item("9b", "What is each predictor, and how and when was it measured?"),
        Item("9c", "If a predictor takes judgement, who judged it?"),
        Item("10", "Why this many participants, and are they enough?", "size"),
        Item(
            "11",
            "What was done about missing values, and why was anything left out?",
            "preprocessing exclusions",
        ),
        Item("12a", "Which rows served for development, and which for evaluation?", "split dependence", True),
        Item("12b", "How were the predictors scaled or transformed?", "preprocessing"),
        Item(
            "12c",
            "Which models were built and why, and how were they tuned and validated?",
            "models selection",
        ),
        Item("12d", "How were differences between centres handled?", "sites"),
        Item("12e", "By which measures and plots was performance judged, and why?", "evaluation rule"),
        Item("12f", "Was the model updated in the light of the evaluation?", "updating", True),
        Item("12g", "How were the evaluated predictions made?", "scoring", True),
        Item("13", "Was class imbalance corrected, and were predictions then recalibrated?", "settings"),
        Item("14", "What was done about fairness?", "subgroups"),
        Item("15", "What does the model put out, and at which threshold does it classify?", "output"),
        Item("16", "How do the two data sets differ in setting, eligibility and definitions?", "cohorts"),
        Item("17", "Who gave ethical approval, and how was consent obtained or waived?"),
        Item("18a", "Who paid, and what part did they play?"),
        Item("18b", "Which interests do the authors have?"),
        Item("18c", "Is there a protocol, and where?", "ledger"),
        Item("18d", "Was the study registered, and where?"),
        Item("18e", "Can others get the data?"),
        Item("18f", "Can others get the code?", "code"),
        Item("19", "Were patients or the public involved?"),
        Item(
            "20a", "How many entered and left the study, with and without the outcome?", "counts exclusions"
        ),
        Item("20b", "What were the participants like, and how much is missing?", "cohorts"),
        Item("20c", "How do predictors and outcome compare between the two data sets?", "two_cohorts", True),
        Item("21", "How many participants and events does each analysis rest on?", "counts", True),
        Item("22", "Can others make predictions with the model, and on what terms?", "model_file"),
        Item(
            "23a",
            "How well does it perform, with intervals, overall and in key subgroups?",
            "subgroup_results performance",
            True,
        ),
        Item("23b", "Does performance differ between centres?", "site_results"),
        Item("24", "What came of any updating?", "updating", True),
        Item("25", "What do the results mean, also for fairness?"),
        Item("26", "What limits the study?", "scope limitations"),
        Item("27a", "In use, what is to be done with poor or absent input?"),
        Item("27b", "What must its users do, and know?"),
        Item("27c", "What should be studied next?"),
    ],
)
REFORMS = Guideline(
    "REFORMS",
    "Kapoor S, Cantrell EM, Peng K, et al. (2024). REFORMS: consensus-based recommendations for"
    " machine-learning-based science. Science Advances 10(18):eadk3452. doi:10.1126/sciadv.adk3452",
    [
        Item("1a", "Which population is the claim about?", "claim scope"),
        Item("1b", "Why that population?"),
        Item("1c", "Why machine learning?"),
        Item("2a", "Exactly which data were used, and where can they be had?", "inputs"),
        Item("2b", "Exactly which code was used, and where can it be had?", "code"),
        Item("2c", "On which hardware and software did it run?", "software"),
        Item("2d", "Are there instructions for making the results again?", "rerun"),
        Item("2e", "Does one script make them all?", "rerun"),
        Item("3a", "Where, when and how were the data and their labels collected?"),
        Item("3b", "From what were the cases sampled?"),
        Item("3c", "Why do these data suit the question?"),
        Item("3d", "What is the outcome, and how is it distributed?", "table counts"),
        Item("3e", "How many cases are there, and of each class?", "counts", True),
        Item("3f", "How much is missing, in each class?", "cohorts"),
        Item("3g", "Why does the sample stand for the population?"),
        Item("4a", "Which cases were left out, and why?", "exclusions"),
        Item("4b", "What was done with impossible or corrupt cases?", "preparation"),
        Item("4c", "Which steps lead from the raw data to the model's input?", "preprocessing preparation"),
        Item("5a", "Which models were trained, on which features?", "models settings"),
        Item("5b", "Why those kinds of model?"),
        Item("5c", "How were they evaluated?", "split models scoring", True),
        Item("5d", "How was the reported one chosen?", "selection", True),
        Item("5e", "How were its settings tuned, over which ranges, and why those?", "models settings"),
        Item("5f", "Why is the baseline a fair one?", "models"),
        Item(
            "6a",
            "Did preprocessing and fitting use the training rows alone?",
            "preprocessing probes shuffles",
        ),
        Item("6b", "Are copies and related cases kept from crossing the split?", "dependence preparation"),
        Item("6c", "Is every feature legitimate for this prediction?", "preparation"),
        Item("7a", "Which metrics were used, and why did this one decide?", "rule evaluation"),
        Item(
            "7b",
            "How uncertain are the results, and how was that worked out?",
            "evaluation performance",
            True,
        ),
        Item("7c", "Which statistical tests were used, and do their assumptions hold?", "rule shuffles"),
        Item("8a", "What shows that the result holds elsewhere?", "scope"),
        Item("8b", "Where should it not be expected to hold?", "scope limitations"),
    ],
)
