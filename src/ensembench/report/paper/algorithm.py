"""Gradient boosting with random Fourier features: the algorithm, step by step."""

from ensembench.report.document import Algorithm, Equation, Heading
from ensembench.report.paper.markup import continuation, paragraph, text
from ensembench.report.paper.phrases import Blocks

_STEPS = (
    (0, "$H_0 <- 1/2 ln (n_+ slash n_-)$"),
    (0, "**for** $t = 1, dots, T$ **do**"),
    (1, "$w_i <- exp(-y_i H_(t-1) (bold(x)_i))$ for $i = 1, dots, n$"),
    (1, "$tilde(y)_i <- y_i w_i$ for $i = 1, dots, n$"),
    (1, "draw $bold(omega) tilde cal(N)(bold(0), 2 gamma bold(I)_d)$"),
    (1, """$b_t <- op("arg min")_(b in [-pi, pi]) thick 1/n sum_i
        exp(-tilde(y)_i cos(bold(omega) dot bold(x)_i - b))$"""),
    (1, """$bold(omega)_t <- op("arg min")_(bold(omega) in RR^d) thick lambda norm(bold(omega))^2 +
        1/n sum_i exp(-tilde(y)_i cos(bold(omega) dot bold(x)_i - b_t))$, and
        $bold(z)_t <- b_t bold(omega)_t slash norm(bold(omega)_t)^2$"""),
    (1, """$display(alpha_t <- 1/2 ln (sum_i (1 + y_i h_t (bold(x)_i)) w_i) /
        (sum_i (1 - y_i h_t (bold(x)_i)) w_i))$, where
        $h_t (bold(x)) = cos(bold(omega)_t dot (bold(x) - bold(z)_t))$"""),
    (1, "$H_t <- H_(t-1) + alpha_t h_t$"),
    (0, "**end for**"),
)  # fmt: skip


def rff_boosting() -> Blocks:
    return [
        Heading("Gradient boosting with random Fourier features", 2, "rff"),
        *_idea(),
        Algorithm(
            "algorithm",
            "Gradient boosting with random Fourier features (RFF boosting)",
            [
                text("""**Input:** the training set $S$, the number of rounds $T$, the kernel
                    parameter $gamma$ and the penalty $lambda$"""),
                text("""**Output:** $bold(x) |-> "sign"(H_0 + sum_(t=1)^T alpha_t
                    cos(bold(omega)_t dot (bold(x) - bold(z)_t)))$"""),
            ],
            [(indent, text(step)) for indent, step in _STEPS],
        ),
        *_problems(),
        *_why_boosting(),
    ]


def _idea() -> Blocks:
    return [
        paragraph("""
            A kernel machine compares a new point with many training rows, and its training time
            grows at least with $n^2$. Two ideas make it cheaper. The first is to keep only a few
            *landmarks* $bold(z)_1, dots, bold(z)_l$, usually drawn at random from $S$, and to fit
            $H(bold(x)) = sum_j alpha_j k(bold(x), bold(z)_j)$. The second is that, by Bochner’s
            theorem, the Gaussian kernel is an average of cosines [@rff]:"""),
        Equation(
            "exp(-gamma norm(bold(x) - bold(z))^2) = "
            "EE_(bold(omega) tilde cal(N)(bold(0), 2 gamma bold(I)_d)) "
            "[cos(bold(omega) dot (bold(x) - bold(z)))].",
            "eq-bochner",
        ),
        paragraph("""
            One draw of $bold(omega)$ gives a *random Fourier feature* (RFF), a plane wave that is
            an unbiased but very rough estimate of the kernel. [#algorithm], due to Gautheron et
            al. [@gbrff], joins the two ideas and leaves neither to chance: it takes one such wave
            as a weak learner, and learns both its landmark and its frequency. The model is fitted
            to the exponential loss $L(H) = 1/n sum_i exp(-y_i H(bold(x)_i))$."""),
    ]


def _problems() -> Blocks:
    return [
        paragraph("""
            **The start and the residuals (lines 1 to 4).** $H_0$ is the constant that minimises
            $L$. The weight $w_i$ is the current loss of row $i$, above 1 exactly when the row is
            misclassified, and the residual $tilde(y)_i = y_i w_i$ is minus the derivative of that
            loss with respect to $H(bold(x)_i)$. It says in which direction, and how urgently, the
            score of the row should move."""),
        paragraph("""
            **First problem: the landmark (lines 5 and 6).** Having drawn a frequency, we look for
            the landmark $bold(z) in RR^d$ whose wave $cos(bold(omega) dot (bold(x) - bold(z)))$
            agrees best with the residuals. The landmark enters only through the phase
            $b = bold(omega) dot bold(z)$, and the cosine is periodic, so the search in $d$
            dimensions is really one over the interval $[-pi, pi]$. It slides the wave along until
            its crests lie on the positive residuals and its troughs on the negative ones."""),
        paragraph("""
            **Second problem: the frequency (line 7).** A random direction is seldom a good one, so
            the wave is then turned and stretched to lower the same loss. With
            $u_i = bold(omega) dot bold(x)_i - b_t$, the gradient of the objective is"""),
        Equation(
            "2 lambda bold(omega) + 1/n sum_(i=1)^n tilde(y)_i sin(u_i) "
            "exp(-tilde(y)_i cos u_i) thin bold(x)_i.",
            "eq-frequency",
        ),
        paragraph("""
            The problem is not convex, and we take at most ten L-BFGS iterations from the drawn
            $bold(omega)$. The penalty $lambda$ keeps the frequency low, and so the boundary smooth:
            a fast enough wave could fit the residuals of a few rows by accident. Like the original
            paper we hold the phase fixed in this step, where the course’s statement [@course] holds
            the point $bold(z)$. The landmark is then the point nearest the origin that has this
            phase."""),
        paragraph("""
            **Third problem: the step (line 8).** As $y_i h_t (bold(x)_i)$ lies in $[-1, 1]$,
            convexity gives
            $e^(-alpha y h) <= (1 + y h) / 2 e^(-alpha) + (1 - y h) / 2 e^alpha$. Summing over the
            rows bounds $L(H_(t-1) + alpha h_t)$, and $alpha_t$ is the minimiser of that bound
            [@confidence]. For a learner that answers only $plus.minus 1$, it is AdaBoost’s step in
            [#eq-adaboost]."""),
    ]


def _why_boosting() -> Blocks:
    return [
        paragraph("""
            **Why this is boosting.** The model is a weighted sum of weak learners, added one at a
            time and never revised; each is fitted to the negative gradient of the loss, so that it
            attends to the rows that its predecessors got wrong. It also has the guarantee of
            boosting. Let $r_t = sum_i w_i y_i h_t (bold(x)_i) slash sum_i w_i$ be the edge of the
            wave over chance. Putting $alpha_t$ into the bound gives"""),
        Equation(
            '"training error" <= L(H_T) <= L(H_0) product_(t=1)^T sqrt(1 - r_t^2),', "eq-bound"
        ),
        continuation("""
            so the loss never rises, and falls geometrically as long as the waves keep some edge.
            A round costs $O(n d)$, and a prediction $O(T d)$ whatever the size of the training
            set."""),
        paragraph("""
            **Implementation.** We wrote two solvers. The reference one follows [#algorithm] line
            by line with SciPy’s `fminbound` and `fmin_l_bfgs_b`. The compiled one, used in the
            experiments and tested against the reference, finds the phase by Newton’s method and
            computes the loss and its gradient in one vectorised pass. Lines 6 and 7 take the
            exponential of a residual that is itself an exponential, so both solvers clip the
            residuals there to prevent overflow; line 8 uses the true weights, which preserves
            [#eq-bound]. Unless it is tuned, $lambda = 1 slash 32$."""),
    ]
