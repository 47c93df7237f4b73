"""The models of the matrix. Keeps to Python 3.8.

Each case is a kind of input, a kind of outcome, and a function that makes the model. A case whose
class or setting an environment lacks is left out of that environment's archive.
"""

from importlib import import_module

import numpy as np
from inputs import INPUTS, OUTCOMES, TRAINED, rows
from scipy import stats

_MODULES = (
    "experimental.enable_hist_gradient_boosting experimental.enable_halving_search_cv "
    "experimental.enable_iterative_imputer kernel_ridge mixture "
    "calibration cluster compose decomposition discriminant_analysis dummy ensemble frozen "
    "feature_extraction feature_extraction.text feature_selection impute isotonic linear_model "
    "metrics model_selection multiclass naive_bayes neighbors neural_network pipeline "
    "preprocessing svm tree"
)


class _Names:
    """The public names of some modules, as far as this environment has them."""

    def __init__(self, *modules):
        self._modules = modules

    def __getattr__(self, name):
        for module in self._modules:
            try:
                return getattr(import_module(module), name)
            except (ImportError, AttributeError):
                pass
        raise AttributeError(name)


sk = _Names(*("sklearn." + name for name in _MODULES.split()))
imb = _Names(*("imblearn." + n for n in ("pipeline", "over_sampling", "under_sampling", "combine")))
boost = _Names("xgboost", "lightgbm", "catboost", "imblearn.ensemble")
CASES = {}


def case(name, inputs, outcome, make, fit=None):
    assert name not in CASES
    CASES[name] = inputs, outcome, make, fit


def plain(names, inputs, outcomes, tag="", source=sk, **settings):
    for name in names.split():
        for outcome in outcomes.split(","):
            title = " ".join(filter(None, [name, tag, outcome]))
            case(title, inputs, outcome, lambda name=name: getattr(source, name)(**settings))


def trained(name):
    inputs, outcome, make, fit = CASES[name]
    np.random.seed(0)
    model, table, labels = make(), rows(inputs, TRAINED), OUTCOMES[outcome]
    labels = None if labels is None else labels[TRAINED]
    if fit:
        return fit(model, table, labels)
    return model.fit(table) if labels is None else model.fit(table, labels)


BOTH, ALL = "named,three", "named,three,amount"
FEW, SHALLOW = {"n_estimators": 3}, {"n_estimators": 3, "max_depth": 3}
NUMERIC, WORDED = ["age", "income", "debt"], ["home", "grade"]
pipe = sk.make_pipeline


def logistic():
    return sk.LogisticRegression(max_iter=500)


def tree():
    return sk.DecisionTreeClassifier(max_depth=3)


def voters():
    return [("linear", logistic()), ("gone", "drop"), ("tree", tree()), ("bayes", sk.GaussianNB())]


def regressors():
    return [("linear", sk.Ridge()), ("tree", sk.DecisionTreeRegressor(max_depth=3))]


def columns(**settings):
    numbers = pipe(sk.SimpleImputer(strategy="median"), sk.StandardScaler())
    words = pipe(
        sk.SimpleImputer(strategy="most_frequent"), sk.OneHotEncoder(handle_unknown="ignore")
    )
    return sk.ColumnTransformer([("n", numbers, NUMERIC), ("w", words, WORDED)], **settings)


# Linear models
plain("LogisticRegression", "named", BOTH)
plain("LogisticRegression", "numbers", BOTH, "liblinear", solver="liblinear")
plain("LogisticRegression", "numbers", BOTH, "ovr", multi_class="ovr")
plain("LogisticRegression", "numbers", BOTH, "multinomial", multi_class="multinomial")
plain("LogisticRegression", "numbers", "two", "bare", fit_intercept=False, class_weight={0: 2})
plain("LogisticRegressionCV", "numbers", BOTH, Cs=2, cv=2)
plain("LogisticRegressionCV", "numbers", "three", "liblinear", Cs=2, cv=2, solver="liblinear")
plain("LogisticRegressionCV", "numbers", "two", "multinomial", Cs=2, multi_class="multinomial")
plain("LinearRegression Ridge Lasso ElasticNet Lars LassoLars", "named", "amount")
plain("RidgeCV LassoCV ElasticNetCV BayesianRidge ARDRegression", "numbers", "amount")
plain("HuberRegressor SGDRegressor LinearSVR PassiveAggressiveRegressor", "numbers", "amount")
plain("LinearRegression Ridge Lasso BayesianRidge", "numbers", "amount", "normal", normalize=True)
plain("PoissonRegressor GammaRegressor TweedieRegressor", "numbers", "amount")
plain("TweedieRegressor", "numbers", "amount", "log", power=1.5)
plain("RidgeClassifier RidgeClassifierCV SGDClassifier Perceptron LinearSVC", "numbers", BOTH)
plain("PassiveAggressiveClassifier", "numbers", BOTH)
plain("SGDClassifier", "numbers", BOTH, "log", loss="log", alpha=0.1)
plain("SGDClassifier", "numbers", BOTH, "log_loss", loss="log_loss", alpha=0.1, average=True)
plain("SGDClassifier", "numbers", BOTH, "huber", loss="modified_huber", alpha=0.1)
plain("LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis", "numbers", BOTH)
plain("LinearDiscriminantAnalysis", "numbers", "three", "eigen", solver="eigen", n_components=1)
plain("LinearDiscriminantAnalysis", "numbers", "three", "lsqr", solver="lsqr", shrinkage="auto")
plain("LarsCV LassoLarsCV LassoLarsIC OrthogonalMatchingPursuit", "numbers", "amount")
plain("QuantileRegressor", "numbers", "amount", alpha=0.01)
plain("TheilSenRegressor", "numbers", "amount", max_subpopulation=50)
plain("RANSACRegressor", "named", "amount")
case("sparse weights", "numbers", "three", logistic, lambda m, x, y: m.fit(x, y).sparsify())

# Trees
plain("DecisionTreeClassifier ExtraTreeClassifier", "named", BOTH, max_depth=4)
plain("DecisionTreeRegressor ExtraTreeRegressor", "numbers", "amount", max_leaf_nodes=9)
plain("DecisionTreeClassifier", "numbers", "two", "random", splitter="random", max_depth=3)
plain("DecisionTreeRegressor", "numbers", "amount", "mae", criterion="absolute_error", max_depth=3)
plain("DecisionTreeClassifier", "gaps", "three", "gaps", max_depth=4, class_weight="balanced")
plain("RandomForestClassifier ExtraTreesClassifier", "named", BOTH, **SHALLOW)
plain("RandomForestRegressor ExtraTreesRegressor", "numbers", "amount", **SHALLOW, n_jobs=2)
plain("RandomForestClassifier ExtraTreesClassifier", "gaps", "two", "gaps", **SHALLOW)
plain("RandomForestClassifier", "numbers", "two", "rising", **SHALLOW, monotonic_cst=[1, 0, 0, 0])
plain("RandomForestClassifier", "numbers", "two", "weighted", **FEW, class_weight="balanced")
plain("BalancedRandomForestClassifier", "numbers", "named", source=boost, **SHALLOW)
plain("IsolationForest", "numbers", "none", **FEW, max_samples=16)
plain("IsolationForest", "named", "none", "part", **FEW, max_features=2, contamination=0.2)
plain("GradientBoostingClassifier", "named", BOTH, **FEW)
plain("GradientBoostingClassifier", "numbers", "two", "exponential", **FEW, loss="exponential")
plain("GradientBoostingClassifier", "numbers", BOTH, "zero", **FEW, init="zero", subsample=0.7)
plain("GradientBoostingRegressor", "numbers", "amount", **FEW)
for loss in ("huber", "quantile", "lad", "absolute_error"):
    plain("GradientBoostingRegressor", "numbers", "amount", loss, **FEW, loss=loss)
HISTOGRAM = {"max_iter": 3, "min_samples_leaf": 8}
plain("HistGradientBoostingClassifier", "named", BOTH, **HISTOGRAM)
plain("HistGradientBoostingRegressor", "gaps", "amount", **HISTOGRAM)
for loss in ("poisson", "gamma", "least_absolute_deviation", "absolute_error"):
    plain("HistGradientBoostingRegressor", "numbers", "amount", loss, **HISTOGRAM, loss=loss)
for inputs, marked in (("counts", [1, 3]), ("categories", "from_dtype")):
    settings = dict(HISTOGRAM, categorical_features=marked)
    plain("HistGradientBoostingClassifier", inputs, "two", inputs, **settings)
plain(
    "HistGradientBoostingRegressor",
    "numbers",
    "amount",
    "q",
    loss="quantile",
    quantile=0.8,
    max_iter=2,
)

# Ensembles of any model
plain("AdaBoostClassifier", "named", BOTH, n_estimators=4, learning_rate=0.7)
plain("AdaBoostClassifier", "numbers", BOTH, "SAMME", n_estimators=4, algorithm="SAMME")
plain("AdaBoostRegressor BaggingRegressor", "numbers", "amount", **FEW)
plain("BaggingClassifier", "named", BOTH, **FEW, max_features=3, max_samples=0.3)
plain("BalancedBaggingClassifier", "named", BOTH, source=boost, **FEW)
plain("EasyEnsembleClassifier", "numbers", "named", source=boost, n_estimators=1)
case("one against one", "named", "three named", lambda: sk.OneVsOneClassifier(logistic()))
case("one tree against one", "numbers", "named", lambda: sk.OneVsOneClassifier(tree()))
case(
    "boosters in pairs",
    "numbers",
    "three",
    lambda: sk.OneVsOneClassifier(boost.LGBMClassifier(**LGB)),
)
case("bagged margins", "numbers", "three", lambda: sk.BaggingClassifier(sk.LinearSVC(), 3))
case("boosted logistic", "numbers", "three", lambda: sk.AdaBoostClassifier(logistic(), **FEW))
case("hard voting", "numbers", "three named", lambda: sk.VotingClassifier(voters()))
case(
    "soft voting",
    "named",
    "named",
    lambda: sk.VotingClassifier(voters(), voting="soft", weights=[1, 5, 2, 3]),
)
case(
    "voting regressor", "named", "amount", lambda: sk.VotingRegressor(regressors(), weights=[2, 1])
)
case("stacking", "named", "named", lambda: sk.StackingClassifier(voters(), cv=2))
case(
    "stacked margins",
    "numbers",
    "three named",
    lambda: sk.StackingClassifier(
        [("svm", sk.LinearSVC()), ("tree", tree())], tree(), cv=2, passthrough=True
    ),
)
case("stacking regressor", "numbers", "amount", lambda: sk.StackingRegressor(regressors(), cv=2))
for outcome in ("named", "three named"):
    case(
        "one against rest " + outcome, "named", outcome, lambda: sk.OneVsRestClassifier(logistic())
    )
    for method in ("sigmoid", "isotonic", "temperature"):
        for base, make in {
            "margins": sk.LinearSVC,
            "forest": lambda: sk.RandomForestClassifier(**SHALLOW),
            "boosting": lambda: sk.GradientBoostingClassifier(n_estimators=2, max_depth=2),
        }.items():
            case(
                f"calibrated {base} {method} {outcome}",
                "numbers",
                outcome,
                lambda make=make, method=method: sk.CalibratedClassifierCV(
                    make(), method=method, cv=2
                ),
            )
for base in ("GaussianNB", "LogisticRegression", "SVC"):
    case(
        "calibrated " + base,
        "numbers",
        "three",
        lambda base=base: sk.CalibratedClassifierCV(getattr(sk, base)(), cv=2),
    )
for base in ("XGBClassifier", "LGBMClassifier"):
    case(
        "calibrated " + base,
        "numbers",
        "two",
        lambda base=base: sk.CalibratedClassifierCV(getattr(boost, base)(**SHALLOW), cv=2),
    )
case(
    "stacked boosters",
    "named",
    "two",
    lambda: sk.StackingClassifier(
        [("x", boost.XGBClassifier(**XGB)), ("l", boost.LGBMClassifier(**LGB))], cv=2
    ),
)
case(
    "searched XGBoost",
    "named",
    "two",
    lambda: sk.GridSearchCV(boost.XGBClassifier(**XGB), {"max_depth": [2]}, cv=2),
)
case(
    "calibrated once", "named", "two", lambda: sk.CalibratedClassifierCV(logistic(), ensemble=False)
)
case(
    "calibrated pipeline",
    "table",
    "two",
    lambda: sk.CalibratedClassifierCV(pipe(columns(), logistic()), cv=2),
)
case(
    "calibrated later",
    "numbers",
    "two",
    logistic,
    lambda m, x, y: sk.CalibratedClassifierCV(m.fit(x, y), cv="prefit").fit(x, y),
)
case(
    "calibrated frozen",
    "named",
    "two",
    logistic,
    lambda m, x, y: sk.CalibratedClassifierCV(sk.FrozenEstimator(m.fit(x, y))).fit(x, y),
)
case(
    "fixed threshold",
    "named",
    "named",
    lambda: sk.FixedThresholdClassifier(logistic(), threshold=0.2, pos_label="no"),
)
case("tuned threshold", "named", "two", lambda: sk.TunedThresholdClassifierCV(logistic(), cv=2))
case(
    "tuned for no",
    "numbers",
    "named",
    lambda: sk.TunedThresholdClassifierCV(
        logistic(), scoring=sk.make_scorer(sk.f1_score, pos_label="no"), cv=2
    ),
)
case(
    "log outcome",
    "named",
    "amount",
    lambda: sk.TransformedTargetRegressor(sk.Ridge(), func=np.log1p, inverse_func=np.expm1),
)
for name in ("StandardScaler", "MinMaxScaler", "PowerTransformer", "QuantileTransformer"):
    case(
        "outcome by " + name,
        "numbers",
        "amount",
        lambda name=name: sk.TransformedTargetRegressor(
            sk.Ridge(), transformer=getattr(sk, name)()
        ),
    )
for name in ("GridSearchCV", "HalvingGridSearchCV"):
    case(
        name,
        "named",
        "named",
        lambda name=name: getattr(sk, name)(
            logistic(),
            {"C": [0.1, 1]},
            cv=sk.StratifiedKFold(2),
            scoring=sk.make_scorer(sk.accuracy_score),
        ),
    )
for name in ("RandomizedSearchCV", "HalvingRandomSearchCV"):
    case(
        name,
        "numbers",
        "amount",
        lambda name=name: getattr(sk, name)(
            sk.Ridge(), {"alpha": stats.uniform(0, 9)}, cv=2, random_state=np.random.RandomState(0)
        ),
    )
case(
    "searched pipeline",
    "table",
    "two",
    lambda: sk.GridSearchCV(
        pipe(columns(), tree()), {"decisiontreeclassifier__max_depth": [2]}, cv=2
    ),
)

# Other models
plain("SVC", "named", BOTH)
plain("SVC NuSVC", "numbers", BOTH, "probability", probability=True)
for kernel in ("linear", "poly", "sigmoid"):
    plain("SVC", "numbers", "three", kernel, kernel=kernel, gamma="auto", coef0=0.5, degree=2)
plain("SVC", "numbers", "three", "pairs", decision_function_shape="ovo")
plain("SVC", "numbers", "three", "ties", break_ties=True)
plain("SVR NuSVR", "numbers", "amount")
plain("OneClassSVM", "numbers", "none")
plain("KNeighborsClassifier", "named", BOTH)
plain("KNeighborsRegressor", "numbers", "amount", weights="distance", p=1)
for algorithm in ("ball_tree", "brute"):
    plain("KNeighborsClassifier", "numbers", "three", algorithm, algorithm=algorithm, p=3)
for metric in ("euclidean", "manhattan", "chebyshev", "cosine", "l1", "l2", "cityblock"):
    plain("KNeighborsRegressor", "numbers", "amount", metric, metric=metric, n_neighbors=3)
plain("KNeighborsRegressor", "counts", "amount", "ties", leaf_size=5)
plain("KNeighborsRegressor", "counts", "amount", "ball ties", leaf_size=5, algorithm="ball_tree")
plain("KNeighborsRegressor", "counts", "amount", "brute ties", algorithm="brute")
plain("KNeighborsClassifier", "counts", BOTH, "brute ties", algorithm="brute", n_neighbors=4)
plain("KNeighborsClassifier", "counts", "two", "block ties", algorithm="brute", p=1)
plain("KNeighborsRegressor", "numbers", "amount", "near", algorithm="brute", weights="distance")
case("text ties", "texts", "three", lambda: pipe(sk.CountVectorizer(), sk.KNeighborsClassifier()))
case(
    "ties of weighted text",
    "texts",
    "three",
    lambda: pipe(sk.CountVectorizer(dtype=float), sk.KNeighborsClassifier()),
)
case(
    "whole ties",
    "whole counts",
    "three",
    lambda: sk.KNeighborsClassifier(algorithm="brute"),
)
for kernel in ("linear", "poly", "polynomial", "rbf", "laplacian"):
    plain("KernelRidge", "numbers", "amount", kernel, kernel=kernel)
for shape in ("full", "tied", "diag", "spherical"):
    plain("GaussianMixture", "numbers", "none", shape, n_components=2, covariance_type=shape)
plain("GaussianNB BernoulliNB", "named", BOTH)
plain("MultinomialNB ComplementNB CategoricalNB", "counts", BOTH)
plain("MLPClassifier", "named", BOTH, hidden_layer_sizes=(4, 3), max_iter=20)
for activation in ("tanh", "logistic", "identity"):
    settings = {"hidden_layer_sizes": 3, "max_iter": 20, "activation": activation}
    plain("MLPRegressor", "numbers", "amount", activation, **settings)
plain("MLPRegressor", "numbers", "amount", "poisson", hidden_layer_sizes=3, loss="poisson")
plain("KMeans MiniBatchKMeans", "named", "none", n_clusters=3)
plain("DummyClassifier", "numbers", "three", strategy="prior")
plain("DummyClassifier", "numbers", "named", "frequent", strategy="most_frequent")
plain("DummyRegressor", "numbers", "amount")
plain("IsotonicRegression", "one number", "amount", out_of_bounds="clip")

# Transformers
plain("StandardScaler MinMaxScaler MaxAbsScaler RobustScaler PowerTransformer", "named", "none")
plain("Normalizer Binarizer PolynomialFeatures VarianceThreshold", "numbers", "none")
plain("StandardScaler", "gaps", "none", "uncentred", with_mean=False)
plain("StandardScaler", "numbers", "none", "unscaled", with_std=False)
plain("RobustScaler", "numbers", "none", "uncentred", with_centering=False)
plain("MinMaxScaler", "numbers", "none", "clipped", feature_range=(-1, 1), clip=True)
plain("Normalizer", "numbers", "none", "l1", norm="l1")
plain("Normalizer", "numbers", "none", "max", norm="max")
plain("PowerTransformer", "numbers", "none", "raw", standardize=False)
case(
    "Box-Cox",
    "numbers",
    "none",
    lambda: pipe(sk.FunctionTransformer(np.exp), sk.PowerTransformer("box-cox")),
)
plain("QuantileTransformer", "numbers", "none", n_quantiles=9)
plain("QuantileTransformer", "gaps", "none", "normal", n_quantiles=9, output_distribution="normal")
plain("KBinsDiscretizer", "numbers", "none", n_bins=3)
plain(
    "KBinsDiscretizer", "counts", "none", "ordinal", encode="ordinal", strategy="uniform", n_bins=3
)
plain(
    "PolynomialFeatures",
    "named",
    "none",
    "pairs",
    degree=3,
    interaction_only=True,
    include_bias=False,
)
plain("PolynomialFeatures", "numbers", "none", "range", degree=(2, 3))
plain("PCA TruncatedSVD", "named", "none", n_components=2)
plain("PCA", "numbers", "none", "white", n_components=0.9, whiten=True)
plain("SimpleImputer KNNImputer MissingIndicator", "gaps", "none")
plain("SimpleImputer KNNImputer", "gaps", "none", "marked", add_indicator=True)
plain("IterativeImputer", "gaps", "none", max_iter=2)
plain("IterativeImputer", "gaps", "none", "held", max_iter=1, min_value=0, add_indicator=True)
plain("SimpleImputer", "counts", "none", "zeros", missing_values=0, strategy="median")
plain("SimpleImputer", "words with gaps", "none", "words", strategy="constant", fill_value="?")
plain("SimpleImputer", "table", "none", "mixed", strategy="most_frequent")
plain("KNNImputer", "gaps", "none", "weighted", weights="distance", n_neighbors=2)
for strategy in ("mean", "constant"):
    case(
        "empty column " + strategy,
        "gaps",
        "none",
        lambda strategy=strategy: sk.SimpleImputer(strategy=strategy),
        lambda m, x, _: m.fit(x * [1, np.nan, 1, 1]),
    )
plain("OneHotEncoder OrdinalEncoder", "words", "none")
plain("OneHotEncoder OrdinalEncoder", "words with gaps", "none", "gaps")
plain("OneHotEncoder OrdinalEncoder", "counts", "none", "numbers", dtype=int)
plain("OneHotEncoder", "words", "none", "ignoring", handle_unknown="ignore")
plain("OneHotEncoder", "words", "none", "dense", sparse=False, drop="first")
plain("OneHotEncoder", "words", "none", "dense output", sparse_output=False, drop=["rent", "b"])
plain("OneHotEncoder", "words", "none", "binary", drop="if_binary")
plain(
    "OneHotEncoder", "words", "none", "rare", min_frequency=12, handle_unknown="infrequent_if_exist"
)
plain("OneHotEncoder", "words", "none", "rare dropped", max_categories=3, drop=["rent", "a"])
ORDER = [["rent", "own", "free", "Zürich"], ["b", "a"]]
plain("OneHotEncoder OrdinalEncoder", "words", "none", "ordered", categories=ORDER)
plain(
    "OrdinalEncoder",
    "words",
    "none",
    "unknown",
    handle_unknown="use_encoded_value",
    unknown_value=-1,
)
plain("OrdinalEncoder", "words with gaps", "none", "coded gaps", encoded_missing_value=-2)
plain("OrdinalEncoder", "words", "none", "rare", max_categories=3)
plain("TargetEncoder", "words", ALL)
plain("LabelEncoder LabelBinarizer MultiLabelBinarizer", "labels", "none")
plain("SelectKBest", "named", "two", k=2)
plain("SelectKBest", "counts", "two", "chi2", score_func=sk.chi2, k="all")
plain("SelectPercentile", "numbers", "two", percentile=50)
plain("SelectFpr SelectFdr SelectFwe", "numbers", "two")
case("stepwise", "named", "two", lambda: sk.SequentialFeatureSelector(tree(), cv=2))
case("RFE", "named", "named", lambda: sk.RFE(logistic(), n_features_to_select=2))
case("RFECV", "numbers", "three", lambda: sk.RFECV(tree(), cv=2))
case("selected by weights", "named", "three", lambda: sk.SelectFromModel(logistic()))
case("selected by lasso", "numbers", "amount", lambda: sk.SelectFromModel(sk.Lasso(0.5)))
case(
    "selected by forest",
    "numbers",
    "two",
    lambda: sk.SelectFromModel(sk.RandomForestClassifier(**SHALLOW), threshold="median"),
)
plain("FunctionTransformer", "named", "none")
for name in "log log1p log2 log10 exp expm1 sqrt cbrt square absolute reciprocal".split():  # noqa: SIM905
    case(
        "function " + name,
        "numbers",
        "none",
        lambda name=name: pipe(
            sk.FunctionTransformer(np.exp, validate=True), sk.FunctionTransformer(getattr(np, name))
        ),
    )

# Texts
plain("CountVectorizer TfidfVectorizer", "texts", "none")
plain("CountVectorizer", "texts", "none", "pairs", ngram_range=(1, 2), max_features=20, binary=True)
plain("CountVectorizer", "texts", "none", "letters", analyzer="char_wb", ngram_range=(2, 2))
plain("CountVectorizer", "texts", "none", "listed", vocabulary=["good", "bad"], stop_words={"the"})
plain(
    "TfidfVectorizer",
    "texts",
    "none",
    "english",
    stop_words="english",
    sublinear_tf=True,
    strip_accents="unicode",
    ngram_range=(1, 2),
    max_features=20,
)
plain(
    "TfidfVectorizer",
    "texts",
    "none",
    "unweighted",
    use_idf=False,
    norm="l1",
    lowercase=False,
    token_pattern=r"\S+",
    stop_words=["was"],
)
plain(
    "TfidfVectorizer",
    "texts",
    "none",
    "chars",
    analyzer="char",
    strip_accents="ascii",
    norm=None,
    smooth_idf=False,
    dtype=np.float32,
)
plain("HashingVectorizer", "texts", "none", n_features=16)
plain("DictVectorizer", "dictionaries", "none")
plain("DictVectorizer", "dictionaries", "none", "dense", sparse=False)
case(
    "text bayes",
    "texts",
    "named",
    lambda: pipe(sk.CountVectorizer(), sk.TfidfTransformer(), sk.MultinomialNB()),
)
case(
    "text SVC",
    "texts",
    "three",
    lambda: pipe(sk.TfidfVectorizer(), sk.SVC(kernel="linear", probability=True)),
)
case("text SVC of two", "texts", "named", lambda: pipe(sk.TfidfVectorizer(), sk.SVC()))
case("text SVR", "texts", "amount", lambda: pipe(sk.TfidfVectorizer(), sk.SVR()))
case(
    "text neighbours", "texts", "two", lambda: pipe(sk.TfidfVectorizer(), sk.KNeighborsClassifier())
)
case(
    "text forest",
    "texts",
    "two",
    lambda: pipe(sk.CountVectorizer(), sk.RandomForestClassifier(**SHALLOW)),
)

# Pipelines
case("table pipeline", "table", "named", lambda: pipe(columns(), logistic()))
case("remainder", "table", "none", lambda: columns(remainder="passthrough"))
case(
    "scaled remainder",
    "table",
    "none",
    lambda: columns(remainder=sk.MinMaxScaler(), transformer_weights={"n": 2}),
)
case("sparse columns", "table", "amount", lambda: pipe(columns(sparse_threshold=1), sk.Ridge()))
case(
    "columns by position",
    "cells",
    "none",
    lambda: sk.ColumnTransformer(
        [
            ("w", sk.OneHotEncoder(), [4, 5]),
            ("p", "passthrough", slice(2)),
            ("d", "drop", [2]),
            ("e", sk.StandardScaler(), []),
        ],
        remainder="passthrough",
    ),
)
case(
    "columns by type",
    "table",
    "none",
    lambda: sk.make_column_transformer(
        (sk.SimpleImputer(), sk.make_column_selector(dtype_include=np.number)),
        (sk.OrdinalEncoder(), sk.make_column_selector("home|grade")),
    ),
)
case(
    "columns by index",
    "table",
    "none",
    lambda: sk.make_column_transformer(
        ("passthrough", INPUTS["table"].columns[:2]), (sk.OneHotEncoder(), np.arange(6) > 3)
    ),
)
case(
    "columns in turn",
    "table",
    "two",
    lambda: pipe(
        sk.make_column_transformer((sk.OrdinalEncoder(), [4, 5]), remainder="passthrough"),
        sk.make_column_transformer((sk.SimpleImputer(), slice(0, 10))),
        tree(),
    ),
)
case(
    "a column of text",
    "reviews",
    "two",
    lambda: pipe(
        sk.make_column_transformer((sk.TfidfVectorizer(), "review"), remainder="passthrough"),
        logistic(),
    ),
)
case(
    "tables between steps",
    "table",
    "two",
    lambda: pipe(
        sk.make_column_transformer(
            (sk.SimpleImputer(), NUMERIC), (sk.OrdinalEncoder(), WORDED), remainder="passthrough"
        ),
        sk.PolynomialFeatures(),
        sk.PCA(4),
        sk.StandardScaler(),
        sk.SelectKBest(k=3),
        logistic(),
    ).set_output(transform="pandas"),
)
case(
    "union",
    "named",
    "three",
    lambda: sk.Pipeline(
        [
            (
                "both",
                sk.FeatureUnion(
                    [("pca", sk.PCA(1)), ("no", "drop"), ("best", sk.SelectKBest(k=2))],
                    transformer_weights={"pca": 2},
                ),
            ),
            ("skip", "passthrough"),
            ("none", None),
            ("model", logistic()),
        ]
    ),
)
SAMPLERS = (
    "SMOTE ADASYN BorderlineSMOTE SVMSMOTE RandomOverSampler RandomUnderSampler NearMiss "
    "TomekLinks EditedNearestNeighbours SMOTEENN SMOTETomek"
)
for name in SAMPLERS.split():
    strategy = {"sampling_strategy": {0: 90}} if name == "ADASYN" else {}
    case(
        "sampled by " + name,
        "numbers",
        "two",
        lambda name=name, strategy=strategy: imb.make_pipeline(
            sk.StandardScaler(), getattr(imb, name)(**strategy), logistic()
        ),
    )
case("sampled by SMOTENC", "counts", "two", lambda: imb.make_pipeline(imb.SMOTENC([0]), tree()))

# Boosters
XGB = dict(SHALLOW, n_jobs=1)
plain("XGBClassifier", "named", "two,named,three,three named", source=boost, **XGB)
plain("XGBRegressor XGBRFRegressor", "gaps", "amount", source=boost, **XGB)
plain("XGBRFClassifier", "numbers", "three", source=boost, **XGB)
plain(
    "XGBClassifier",
    "numbers",
    "two",
    "pruned",
    boost,
    **XGB,
    gamma=4,
    base_score=0.3,
    tree_method="exact",
)
plain("XGBClassifier", "numbers", "two", "dart", boost, **XGB, booster="dart", rate_drop=0.5)
plain("XGBClassifier", "numbers", "two,three", "linear", boost, **FEW, booster="gblinear")
plain("XGBRegressor", "numbers", "amount", "linear", boost, **FEW, booster="gblinear")
plain("XGBRegressor", "numbers", "amount", "line", boost, booster="gblinear", objective="reg:gamma")
plain("XGBClassifier", "numbers", "three", "softmax", boost, **XGB, objective="multi:softmax")
plain("XGBClassifier", "counts", "two", "zeros", boost, **XGB, missing=0)
plain(
    "XGBClassifier",
    "categories",
    "two",
    "categories",
    boost,
    **XGB,
    enable_categorical=True,
    tree_method="hist",
)
for goal in (
    "count:poisson",
    "reg:gamma",
    "reg:tweedie",
    "reg:squaredlogerror",
    "reg:absoluteerror",
    "reg:pseudohubererror",
    "reg:linear",
):
    plain("XGBRegressor", "numbers", "amount", goal.replace(":", " "), boost, **XGB, objective=goal)
for goal in ("reg:logistic", "binary:logitraw", "binary:hinge"):
    plain(
        "XGBRegressor",
        "numbers",
        "two",
        goal.replace(":", " "),
        boost,
        **XGB,
        objective=goal,
        base_score=0.3,
    )
LGB = dict(SHALLOW, n_jobs=1, min_child_samples=5, verbose=-1)
plain("LGBMClassifier", "named", "named,three named", source=boost, **LGB)
plain("LGBMRegressor", "gaps", "amount", source=boost, **LGB)
plain("LGBMRegressor", "numbers", "amount", "poisson", boost, **LGB, objective="poisson")
plain("LGBMClassifier", "categories", "two", "categories", boost, **LGB, min_data_per_group=5)
plain(
    "LGBMClassifier",
    "numbers",
    "two",
    "forest",
    boost,
    **LGB,
    boosting_type="rf",
    subsample=0.6,
    subsample_freq=1,
)
CAT = {"iterations": 4, "depth": 2, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
plain("CatBoostClassifier", "named", "two,named,three,three named", source=boost, **CAT)
plain("CatBoostRegressor", "gaps", "amount", source=boost, **CAT)
plain("CatBoostRegressor", "numbers", "amount", "poisson", boost, **CAT, loss_function="Poisson")
plain("CatBoostClassifier", "table", "two", "words", boost, **CAT, cat_features=WORDED)
case("CatBoost", "numbers", "amount", lambda: boost.CatBoost(CAT))
case(
    "XGBoost in a pipeline",
    "table",
    "two",
    lambda: pipe(columns(sparse_threshold=1), boost.XGBClassifier(**XGB)),
)
case(
    "boosters voting",
    "numbers",
    "named",
    lambda: sk.VotingClassifier(
        [("x", boost.XGBClassifier(**XGB)), ("l", boost.LGBMClassifier(**LGB))], voting="soft"
    ),
)


def stopped_early(model, table, labels):
    """The later rounds are kept, and must not be used."""
    watched = {"eval_set": [(table[:20], labels[20:40])]}
    if type(model).__name__.startswith("LGBM"):
        return model.fit(table, labels, callbacks=[boost.early_stopping(3)], **watched)
    if "early_stopping_rounds" in model.get_params():
        return model.set_params(early_stopping_rounds=3).fit(table, labels, **watched)
    return model.fit(table, labels, early_stopping_rounds=3, **watched)


def bare_xgboost(library, table, labels):
    return library.train({"objective": "binary:logistic"}, library.DMatrix(table, labels), 2)


def bare_lightgbm(library, table, labels):
    settings = {"objective": "binary", "verbose": -1}
    return library.train(settings, library.Dataset(table, labels), 3)


for outcome in ("two", "three"):
    case(
        "XGBoost stopped early " + outcome,
        "numbers",
        outcome,
        lambda: boost.XGBClassifier(**dict(XGB, n_estimators=30)),
        stopped_early,
    )
case(
    "LightGBM stopped early",
    "numbers",
    "two",
    lambda: boost.LGBMClassifier(**dict(LGB, n_estimators=30)),
    stopped_early,
)
case("XGBoost Booster", "named", "two", lambda: import_module("xgboost"), bare_xgboost)
case("LightGBM Booster", "named", "two", lambda: import_module("lightgbm"), bare_lightgbm)
