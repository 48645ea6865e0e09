"""The works that the paper cites."""

from ensembench.report.document import Emph, Reference

_JMLR = "Journal of Machine Learning Research"
_NEURIPS = "Advances in Neural Information Processing Systems"
_SMC = "IEEE Transactions on Systems, Man, and Cybernetics"


def _work(authors: str, title: str, venue: str, details: str) -> Reference:
    stop = "" if title.endswith("?") else "."
    return Reference([f"{authors}. {title}{stop} ", Emph(venue), f", {details}."])


REFERENCES = {
    "course": Reference(["G. Metzler. ", Emph("Ensemble Methods Project"),
                         ". M2 Computer Science MALIA, Université Lumière Lyon 2."]),
    "practical": Reference(["A. Billard. ", Emph("Advanced Machine Learning, Practical 3: "
                            "Classification (SVM, RVM & AdaBoost)"), ". EPFL, 2021."]),
    "gbrff": _work(
        "L. Gautheron, P. Germain, A. Habrard, G. Metzler, E. Morvant, M. Sebban and "
        "V. Zantedeschi",
        "Landmark-based ensemble learning with random Fourier features and gradient boosting",
        "ECML PKDD 2020", "Lecture Notes in Computer Science 12459, pages 141–157"),
    "rff": _work(
        "A. Rahimi and B. Recht", "Random features for large-scale kernel machines",
        _NEURIPS, "20, 2007"),
    "bagging": _work(
        "L. Breiman", "Bagging predictors", "Machine Learning", "24(2):123–140, 1996"),
    "forest": _work("L. Breiman", "Random forests", "Machine Learning", "45(1):5–32, 2001"),
    "adaboost": _work(
        "Y. Freund and R. E. Schapire",
        "A decision-theoretic generalization of on-line learning and an application to boosting",
        "Journal of Computer and System Sciences", "55(1):119–139, 1997"),
    "confidence": _work(
        "R. E. Schapire and Y. Singer",
        "Improved boosting algorithms using confidence-rated predictions",
        "Machine Learning", "37(3):297–336, 1999"),
    "gradient": _work(
        "J. H. Friedman", "Greedy function approximation: a gradient boosting machine",
        "The Annals of Statistics", "29(5):1189–1232, 2001"),
    "xgboost": _work(
        "T. Chen and C. Guestrin", "XGBoost: a scalable tree boosting system",
        "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
        "pages 785–794, 2016"),
    "lightgbm": _work(
        "G. Ke, Q. Meng, T. Finley, T. Wang, W. Chen, W. Ma, Q. Ye and T.-Y. Liu",
        "LightGBM: a highly efficient gradient boosting decision tree", _NEURIPS, "30, 2017"),
    "stacking": _work(
        "D. H. Wolpert", "Stacked generalization", "Neural Networks", "5(2):241–259, 1992"),
    "svm": _work(
        "C. Cortes and V. Vapnik", "Support-vector networks",
        "Machine Learning", "20(3):273–297, 1995"),
    "nu": _work(
        "B. Schölkopf, A. J. Smola, R. C. Williamson and P. L. Bartlett",
        "New support vector algorithms", "Neural Computation", "12(5):1207–1245, 2000"),
    "rvm": _work(
        "M. E. Tipping", "Sparse Bayesian learning and the relevance vector machine",
        _JMLR, "1:211–244, 2001"),
    "fast-rvm": _work(
        "M. E. Tipping and A. C. Faul",
        "Fast marginal likelihood maximisation for sparse Bayesian models",
        "Ninth International Workshop on Artificial Intelligence and Statistics", "2003"),
    "smote": _work(
        "N. V. Chawla, K. W. Bowyer, L. O. Hall and W. P. Kegelmeyer",
        "SMOTE: synthetic minority over-sampling technique",
        "Journal of Artificial Intelligence Research", "16:321–357, 2002"),
    "borderline": _work(
        "H. Han, W.-Y. Wang and B.-H. Mao",
        "Borderline-SMOTE: a new over-sampling method in imbalanced data sets learning",
        "International Conference on Intelligent Computing", "pages 878–887, 2005"),
    "adasyn": _work(
        "H. He, Y. Bai, E. A. Garcia and S. Li",
        "ADASYN: adaptive synthetic sampling approach for imbalanced learning",
        "IEEE International Joint Conference on Neural Networks", "pages 1322–1328, 2008"),
    "enn": _work(
        "G. E. A. P. A. Batista, R. C. Prati and M. C. Monard",
        "A study of the behavior of several methods for balancing machine learning training data",
        "ACM SIGKDD Explorations", "6(1):20–29, 2004"),
    "costs": _work(
        "C. Elkan", "The foundations of cost-sensitive learning",
        "International Joint Conference on Artificial Intelligence", "pages 973–978, 2001"),
    "balanced-forest": _work(
        "C. Chen, A. Liaw and L. Breiman", "Using random forest to learn imbalanced data",
        "Technical Report 666", "Department of Statistics, UC Berkeley, 2004"),
    "rusboost": _work(
        "C. Seiffert, T. M. Khoshgoftaar, J. Van Hulse and A. Napolitano",
        "RUSBoost: a hybrid approach to alleviating class imbalance",
        f"{_SMC}, Part A", "40(1):185–197, 2010"),
    "easy": _work(
        "X.-Y. Liu, J. Wu and Z.-H. Zhou", "Exploratory undersampling for class-imbalance learning",
        f"{_SMC}, Part B", "39(2):539–550, 2009"),
    "demsar": _work(
        "J. Demšar", "Statistical comparisons of classifiers over multiple data sets",
        _JMLR, "7:1–30, 2006"),
    "mean-ranks": _work(
        "A. Benavoli, G. Corani and F. Mangili",
        "Should we really use post-hoc tests based on mean-ranks?", _JMLR, "17(5):1–10, 2016"),
    "holm": _work(
        "S. Holm", "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics", "6(2):65–70, 1979"),
    "nadeau": _work(
        "C. Nadeau and Y. Bengio", "Inference for the generalization error",
        "Machine Learning", "52(3):239–281, 2003"),
    "nested": _work(
        "G. C. Cawley and N. L. C. Talbot",
        "On over-fitting in model selection and subsequent selection bias in performance "
        "evaluation", _JMLR, "11:2079–2107, 2010"),
    "sklearn": _work(
        "F. Pedregosa et al", "Scikit-learn: machine learning in Python",
        _JMLR, "12:2825–2830, 2011"),
    "imblearn": _work(
        "G. Lemaître, F. Nogueira and C. K. Aridas",
        "Imbalanced-learn: a Python toolbox to tackle the curse of imbalanced datasets in machine "
        "learning", _JMLR, "18(17):1–5, 2017"),
    "random-search": _work(
        "J. Bergstra and Y. Bengio", "Random search for hyper-parameter optimization",
        _JMLR, "13:281–305, 2012"),
    "bayesian": _work(
        "A. Benavoli, G. Corani, J. Demšar and M. Zaffalon",
        "Time for a change: a tutorial for comparing multiple classifiers through Bayesian "
        "analysis", _JMLR, "18(77):1–36, 2017"),
    "selection": _work(
        "R. Caruana, A. Niculescu-Mizil, G. Crew and A. Ksikes",
        "Ensemble selection from libraries of models",
        "International Conference on Machine Learning", "2004"),
}  # fmt: skip
