"""Writes statsmodels-VERSION.tar.xz beside this file: small results, and what each predicts.

Run it in an environment that has that statsmodels, and joblib. It keeps to Python 3.8.
"""

import json
import pickle
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
import statsmodels
import statsmodels.api as sm
import statsmodels.formula.api as smf

NUMBERS = ["age", "net income"]
FORMULAS = {
    "plain": "age + Q('net income') + home + owner",
    "declared": "C(rooms) + C(home, Treatment(reference='rent')) + age",
    "crossed": "home * age + owner:C(rooms) + age:Q('net income')",
    "nested": "age:home + rooms - 1",
    "full": "0 + home + np.log(age)",
    "computed": "np.log1p(Q('net income')) + I(age ** 2 / 1000) + np.power(rooms, -0.5)",
    "tests": "I(age > 40) + I((home == 'rent') & (rooms >= 2)) + np.where(age < 30, 1, 0)",
    "stateful": "center(age) + standardize(Q('net income')) + C(np.floor(rooms / 2))",
    "contrasts": "C(home, Sum) + C(rooms, Poly) + C(owner, Helmert)",
    "gaps": "debt + grade",
}
OUTSIDE = {"spline": "bs(age, df=4) + home", "crossed-contrast": "C(home, Sum) * age"}


def table(count, seed):
    random = np.random.RandomState(seed)
    rows = pd.DataFrame({"age": random.randint(18, 70, count)})
    rows["net income"] = random.gamma(4, 0.5, count).round(3)
    rows["home"] = random.choice(["rent", "own: [part]", "NA", 'Zürich "Süd"'], count)
    rows["owner"], rows["rooms"] = random.rand(count) < 0.5, random.randint(1, 5, count)
    rows["debt"], rows["grade"] = random.rand(count).round(2), random.choice(list("bac"), count)
    rows["late"] = (random.logistic(size=count) + rows["age"] / 30 > 1.5).astype(int)
    rows["word"], rows["visits"] = np.where(rows["late"], "Yes", "No"), random.poisson(3, count)
    rows["cost"] = (random.gamma(9, 1, count) + rows["age"] / 9).round(2)
    return rows


def link(*names):
    """They were renamed in 0.14."""
    return next(getattr(sm.families.links, n) for n in names if hasattr(sm.families.links, n))()


def fitted():
    """Each name, its results, and what they are given to predict for `table(12, 1)`."""
    train, new, families = table(120, 0), table(12, 1), sm.families
    train.loc[[3, 50], "debt"] = np.nan
    train["grade"] = pd.Categorical(train["grade"], ["c", "a", "b"])
    train.index = train.index // 2  # not unique
    own, rows = sm.add_constant(train[NUMBERS]), sm.add_constant(new[NUMBERS])
    late, cost, visits = train["late"], train["cost"], train["visits"]
    for name, model in {
        "class-logit": sm.Logit(late, own),
        "class-probit": sm.Probit(late, own),
        "class-glm": sm.GLM(late, own, families.Binomial()),
        "class-glm-counts": sm.GLM(np.c_[visits, late + 1], own, families.Binomial()),
        "class-glm-probit": sm.GLM(late, own, families.Binomial(link("Probit", "probit"))),
        "class-glm-cloglog": sm.GLM(late, own, families.Binomial(link("cloglog", "CLogLog"))),
        "class-glm-cauchy": sm.GLM(late, own, families.Binomial(link("Cauchy", "cauchy"))),
        "value-ols": sm.OLS(cost, own),
        "value-wls": sm.WLS(cost, own, visits + 1),
        "value-gls": sm.GLS(cost, own, np.arange(1.0, 121)),
        "value-quantile": sm.QuantReg(cost, own),
        "value-robust": sm.RLM(cost, own),
        "value-poisson": sm.Poisson(visits, own),
        "value-glm": sm.GLM(cost, own),
        "value-glm-exposure": sm.GLM(visits, own, families.Poisson(), exposure=cost),
        "value-glm-gamma": sm.GLM(cost, own, families.Gamma()),
        "value-glm-inverse": sm.GLM(cost, own, families.InverseGaussian()),
        "value-glm-tweedie": sm.GLM(cost, own, families.Tweedie(var_power=1.5)),
        "value-glm-root": sm.GLM(cost, own, families.Poisson(link("Sqrt", "sqrt"))),
        "value-glm-counts": sm.GLM(visits, own, families.NegativeBinomial()),
    }.items():
        yield name, model.fit(), rows
    if hasattr(families.links, "LogLog"):
        yield (
            "class-glm-loglog",
            sm.GLM(late, own, families.Binomial(link("loglog", "LogLog"))).fit(),
            rows,
        )
    yield "class-lasso", sm.Logit(late, own).fit_regularized(alpha=1), rows
    yield "value-lasso", sm.OLS(cost, own).fit_regularized(alpha=0.01), rows
    yield "value-poisson-lasso", sm.Poisson(visits, own).fit_regularized(alpha=1), rows
    yield "value-bare", sm.OLS(cost, own).fit().get_robustcov_results(), rows
    yield "class-no-constant", sm.Logit(late, train[NUMBERS]).fit(), new[NUMBERS]
    last = [each[NUMBERS].assign(intercept=1) for each in (train, new)]
    yield "class-constant-last", sm.Logit(late, last[0]).fit(), last[1]
    middle = [each.values[:, [1, 0, 2]] for each in (own, rows)]
    yield "class-unnamed", sm.Logit(late.values, middle[0]).fit(), middle[1]
    numbered = sm.add_constant(pd.DataFrame(train[NUMBERS].values))
    yield "value-unnamed", sm.OLS(cost.values, numbered).fit(), rows
    for name, terms in FORMULAS.items():
        yield f"class-formula-{name}", smf.logit(f"late ~ {terms}", train).fit(), new
    yield "class-formula-probit", smf.probit("late ~ age + home", train).fit(), new
    yield "value-formula", smf.ols("np.log(cost) ~ age + home", train).fit(), new
    words = smf.glm("word ~ age + home", train, family=families.Binomial())
    yield "first-formula", words.fit(), new
    words = smf.glm("word ~ age", train, family=families.Binomial(link("cloglog", "CLogLog")))
    yield "first-formula-cloglog", words.fit(), new
    for name, terms in OUTSIDE.items():
        yield f"class-formula-outside-{name}", smf.logit(f"late ~ {terms}", train).fit(), new
    yield "value-outside-counts", sm.NegativeBinomial(visits, own).fit(), rows


def main():
    target = Path(__file__).resolve().with_name(f"statsmodels-{statsmodels.__version__}.tar.xz")
    with TemporaryDirectory() as name:
        folder, answers = Path(name), {}
        for name, results, rows in fitted():
            answers[name] = np.asarray(results.predict(rows)).tolist()
            (folder / f"{name}.pkl").write_bytes(pickle.dumps(results))
            if name in ("class-logit", "class-formula-plain", "class-glm-probit"):
                joblib.dump(results, folder / f"{name}.joblib")
            with suppress(AttributeError, NotImplementedError):  # not all can, in every version
                results.remove_data()
                results.save(str(folder / f"{name}.removed.pkl"))
        stored = {"rows": table(12, 1).to_dict("list"), "answers": answers}
        (folder / "answers.json").write_text(json.dumps(stored))
        with tarfile.open(target, "w:xz") as archive:
            for path in sorted(folder.iterdir()):
                archive.add(path, path.name)


if __name__ == "__main__":
    main()
