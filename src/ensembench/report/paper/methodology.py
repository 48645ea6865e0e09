"""The methods, as the package implements them. Nothing here depends on a result."""

from ensembench.report.document import Equation, Heading
from ensembench.report.paper.algorithm import rff_boosting
from ensembench.report.paper.markup import continuation, items, paragraph
from ensembench.report.paper.phrases import Blocks


def methodology() -> Blocks:
    return [
        Heading("Methodology", key="methodology"),
        *_metrics(),
        *_single_learners(),
        *_ensembles(),
        *rff_boosting(),
        *_imbalance(),
        *_tests(),
    ]


def _metrics() -> Blocks:
    return [
        Heading("Notation and measures of performance", 2, "metrics"),
        paragraph("""
            A training set $S = {(bold(x)_i, y_i)}_(i=1)^n$ holds $n$ rows, each a vector
            $bold(x)_i in RR^d$ with a label $y_i in {-1, +1}$. The positive class is the smaller
            one; it has $n_+$ rows and the negative class $n_-$. A model is a real function $H$
            that predicts $"sign" H(bold(x))$, and an ensemble builds $H$ from $T$ members
            $h_1, dots, h_T$. On a test set we count true and false positives (TP, FP) and true
            and false negatives (TN, FN), and from them"""),
        Equation(
            '"accuracy" = ("TP" + "TN") / ("TP" + "FP" + "TN" + "FN"), quad '
            'P = "TP" / ("TP" + "FP"), quad R = "TP" / ("TP" + "FN"), quad '
            '"F1" = (2 P R) / (P + R).',
            "eq-metrics",
        ),
        paragraph("""
            Accuracy suits classes of similar size. When positives are rare it rewards a model for
            ignoring them, so we maximise F1 instead, the harmonic mean of the precision $P$ and
            the recall $R$, which is 0 for a model that finds no positive. Three more measures
            judge the same predictions: balanced accuracy and G-mean, the arithmetic and geometric
            means of the two classes’ recalls, and the Matthews correlation (MCC) between
            prediction and label. Two others judge only how $H$ orders the rows: the area under
            the ROC curve (AUC), which is the chance that a positive scores above a negative, and
            average precision, which summarises the precision–recall curve. Setting F1 beside them
            tells a poor ordering from a badly placed threshold."""),
    ]


def _single_learners() -> Blocks:
    return [
        Heading("Single learners and kernel machines", 2, "single-learners"),
        paragraph("""
            **Penalised logistic regression** is the linear reference. With
            $H(bold(x)) = bold(w) dot bold(x) + b$, it solves"""),
        Equation(
            "min_(bold(w), b) quad Omega(bold(w)) + C sum_(i=1)^n ln(1 + e^(-y_i H(bold(x)_i))),",
            "eq-logistic",
        ),
        continuation("""
            where $Omega$ is either $1/2 norm(bold(w))_2^2$, which shrinks the coefficients, or
            $norm(bold(w))_1$, which sets some to zero. The other baselines are the majority rule,
            Gaussian naive Bayes, $k$ nearest neighbours (k-NN), a decision tree, and a stump,
            which is a tree with one split."""),
        paragraph("""
            **The support vector machine** (SVM) [@svm] seeks the widest margin in the feature
            space $phi.alt$ of a kernel
            $k(bold(x), bold(x)') = phi.alt(bold(x)) dot phi.alt(bold(x)')$:"""),
        Equation(
            "min_(bold(w), b, bold(xi) >= 0) quad 1/2 norm(bold(w))^2 + C sum_(i=1)^n xi_i "
            'quad "subject to" quad y_i (bold(w) dot phi.alt(bold(x)_i) + b) >= 1 - xi_i.',
            "eq-svm",
        ),
        paragraph("""
            The solution is $H(bold(x)) = sum_i alpha_i y_i k(bold(x), bold(x)_i) + b$, and the
            rows with $alpha_i > 0$, the support vectors, measure its complexity. We use the
            Gaussian (RBF) kernel $exp(-gamma norm(bold(x) - bold(x)')^2)$, whose width $sigma$ is
            given by $gamma = 1 slash (2 sigma^2)$, and the polynomial kernel
            $(gamma bold(x) dot bold(x)' + c)^p$, homogeneous if $c = 0$. The linear SVM of the two
            groups squares the slacks $xi_i$. The *ν-SVM* [@nu] replaces the margin 1 by a variable
            $rho$ and minimises $1/2 norm(bold(w))^2 - nu rho + 1/n sum_i xi_i$. Its $nu$ is easier
            to read than $C$: it bounds the share of margin errors from above and the share of
            support vectors from below, and is feasible only up to $2 n_+ slash n$."""),
        paragraph("""
            **The relevance vector machine** (RVM) [@rvm] keeps the form
            $H(bold(x)) = sum_i beta_i k(bold(x), bold(x)_i) + b$ but reads it as log-odds, and
            gives each weight its own prior $beta_i tilde cal(N)(0, 1 slash a_i)$. For given
            precisions $a_i$, the most probable weights solve"""),
        Equation(
            "min_(bold(beta), b) quad 1/2 sum_(i=1)^n a_i beta_i^2 + "
            "sum_(i=1)^n ln(1 + e^(-y_i H(bold(x)_i))).",
            "eq-rvm",
        ),
        paragraph("""
            The precisions are in turn chosen to maximise Laplace’s approximation of the marginal
            likelihood, by adding, re-estimating and deleting kernels [@fast-rvm]. Most of them
            become infinite, which removes their rows; those that remain are the relevance vectors.
            There is no $C$ to tune, but the problem is not convex."""),
    ]


def _ensembles() -> Blocks:
    return [
        Heading("Ensembles", 2, "ensembles"),
        paragraph("""
            **Bagging** [@bagging] fits each member to a bootstrap sample of $S$ and averages them.
            If the members have variance $s^2$ and pairwise correlation $rho$, then"""),
        Equation(
            'H(bold(x)) = 1/T sum_(t=1)^T h_t (bold(x)) quad "has variance" quad '
            "rho s^2 + (1 - rho) / T s^2,",
            "eq-bagging",
        ),
        continuation("""
            and the bias of one member. Bagging should therefore help an unstable learner and do
            little for a stable one; we bag both trees and linear SVMs to test this. A **random
            forest** [@forest] also attacks the first term, which no number of members removes: each
            split may choose only among a random subset of the features, which lowers $rho$."""),
        paragraph("""
            **AdaBoost** [@adaboost] reduces bias instead. It fits weak learners, here stumps, one
            after another, each to row weights $D_t$ that stress the mistakes of the earlier ones.
            If $h_t$ has the weighted error $epsilon_t$, then"""),
        Equation(
            "alpha_t = 1/2 ln (1 - epsilon_t) / epsilon_t, quad "
            "D_(t+1) (i) prop D_t (i) e^(-alpha_t y_i h_t (bold(x)_i)), quad "
            "H(bold(x)) = sum_(t=1)^T alpha_t h_t (bold(x)).",
            "eq-adaboost",
        ),
        paragraph("""
            **Gradient boosting** [@gradient] extends the idea to any differentiable loss $ell$,
            here the logistic loss. Each round fits a small regression tree to the negative
            gradient of the loss, and takes a step shortened by a learning rate $eta$:"""),
        Equation(
            "tilde(y)_i = - (partial ell(y_i, H_(t-1) (bold(x)_i))) / "
            "(partial H_(t-1) (bold(x)_i)), quad h_t (bold(x)_i) approx tilde(y)_i, quad "
            "H_t = H_(t-1) + eta h_t.",
            "eq-gradient",
        ),
        paragraph("""
            By “gradient boosting” alone we mean scikit-learn’s implementation, which examines
            every possible split. *XGBoost* [@xgboost] chooses splits from a second-order expansion
            of the loss and penalises the values of the leaves. *LightGBM* [@lightgbm] does likewise
            but grows the most promising leaf first. Both search histograms of the features in
            place of their sorted values."""),
        paragraph("""
            **Stacking** [@stacking] combines learners of different kinds. Our five voters are
            logistic regression, k-NN, a tree, an RBF SVM and naive Bayes. The *plain vote* follows
            their majority. Stacking learns the combination,
            $H(bold(x)) = v_0 + sum_j v_j h_j (bold(x))$, by a logistic regression on the voters’
            probabilities (for the SVM, its decision value). That regression is fitted on
            out-of-fold answers from five folds of the training set, since on their own training
            rows the voters that overfit most would look the most reliable."""),
    ]


def _imbalance() -> Blocks:
    return [
        Heading("Treatments of imbalance", 2, "treatments"),
        paragraph("""
            A model that minimises its errors calls a row positive only where positives are the
            majority, and for a rare class there may be no such place. One can change the costs,
            the data or the decision."""),
        items(
            """**Costs.** Class weighting multiplies the loss of a positive row by
            $n slash (2 n_+)$ and that of a negative row by $n slash (2 n_-)$, so that both classes
            weigh the same.""",
            """**Data.** Random oversampling repeats positives, and random undersampling discards
            negatives. SMOTE [@smote] creates positives $bold(x) + u (bold(x)' - bold(x))$, with $u$
            uniform on $[0, 1]$, between a positive and one of its nearest positive neighbours.
            Borderline SMOTE [@borderline] starts only from positives near the boundary, ADASYN
            [@adasyn] favours those with many negative neighbours, and SMOTE-ENN [@enn] afterwards
            removes the rows that disagree with their neighbours. A synthetic row takes its
            categories from the nearer parent.""",
            """**Decision.** The model is fitted as it is, and predicts a positive when
            $H(bold(x)) >= theta$. The threshold $theta$ maximises F1 on out-of-fold scores of the
            training set.""",
        ),
        paragraph("""
            The three are related: weighting the positives $c$ times as much multiplies the odds
            that an ideal learner estimates by $c$, which amounts to moving its threshold from
            $1 slash 2$ to $1 slash (1 + c)$ [@costs]. Resampling is worth its trouble only if it
            does more than that. Four ensembles have it built in, and give each member its own
            undersampled training set: the balanced forest [@balanced-forest], balanced bagging,
            RUSBoost [@rusboost], which is AdaBoost with a new sample at every round, and
            EasyEnsemble [@easy], which is a bag of AdaBoost models."""),
    ]


def _tests() -> Blocks:
    return [
        Heading("Deciding whether a difference is real", 2, "tests"),
        paragraph("""
            Scores on different datasets are not commensurable, so we follow Demšar [@demsar] and
            rank the $m$ models on each of the $N$ datasets, from 1 for the best, with ties sharing
            a rank. Friedman’s test asks whether the average ranks $overline(r)_j$ differ by more
            than chance, by referring"""),
        Equation(
            "chi^2 = (12 N) / (m (m + 1)) sum_(j=1)^m (overline(r)_j - (m + 1) / 2)^2,",
            "eq-friedman",
        ),
        continuation("""
            corrected for ties, to a $chi^2$ law with $m - 1$ degrees of freedom. Two models are
            compared by Wilcoxon’s signed-rank test on their $N$ differences, because the outcome
            of Nemenyi’s test on average ranks depends on which other models happen to be in the
            pool [@mean-ranks]. The tests that answer one question form a family, and Holm’s
            correction [@holm] holds the chance of any false discovery in a family to 5%. A pair
            may thus be significant in a small family and not in the family of all pairs."""),
        paragraph("""
            Within one dataset the $J$ splits share training rows, and an ordinary $t$-test would
            be too bold. We use Nadeau and Bengio’s correction [@nadeau], which multiplies the
            variance of the differences by $1 slash J + n_"test" slash n_"train"$ in place of
            $1 slash J$. This test puts the daggers in the tables of scores."""),
    ]
