"""The log, Catoni and cubic truncation functions phi(x) at level alpha."""

from dataclasses import replace

from truncverify.formulas.row import Formula

_Y = "(x/alpha)"
_CATONI = f"({_Y} + {_Y}**2/2)"
_FACTORED = f"({_Y}*((alpha + x/2)/alpha))"
_FLOAT_FORMS = {
    "log_truncation": f"alpha*(log1p{_Y} if x > -alpha/2 else log((alpha + x)/alpha))",
    "log_truncation_d2": "-alpha/(alpha + x)/(alpha + x)",
    "catoni_truncation_d1": f"(alpha + x)/alpha/(1 + {_FACTORED})",
    "catoni_truncation_d2": f"-{_FACTORED}/(1 + {_FACTORED})/(alpha*(1 + {_FACTORED}))",
    "cubic_truncation_d2": "2*((x - alpha)/alpha)/alpha if x < alpha else 0",
    "cubic_truncation_gap": f"x*{_Y}*(1 - {_Y}/3) if x < alpha else x - alpha/3",
}


def _family(name: str, phi: str, slope: str, curvature: str, domain: str = "alpha > 0") -> tuple[Formula, ...]:
    rows = (
        Formula(f"{name}(x, alpha)", "The truncation function phi", phi, domain),
        Formula(f"{name}_d1(x, alpha)", "Its first derivative in x", slope, domain),
        Formula(f"{name}_d2(x, alpha)", "Its second derivative in x", curvature, domain),
        Formula(f"{name}_gap(x, alpha)", "x - phi(x)", f"x - {name}(x, alpha)", domain),
        Formula(f"{name}_loss(u, alpha)", "The residual loss phi(u^2/2)", f"{name}(u**2/2, alpha)", "alpha > 0"),
    )
    return tuple(replace(row, float_form=_FLOAT_FORMS.get(row.name)) for row in rows)


ROWS = (
    *_family(
        "log_truncation", f"alpha*log1p{_Y}", "alpha/(alpha + x)", "-alpha/(alpha + x)**2", "alpha > 0 and x > -alpha"
    ),
    *_family(
        "catoni_truncation",
        f"alpha*log1p{_CATONI}",
        f"(1 + {_Y})/(1 + {_CATONI})",
        f"-{_CATONI}/(alpha*(1 + {_CATONI})**2)",
    ),
    *_family(
        "cubic_truncation",
        f"x*(1 - {_Y} + {_Y}**2/3) if x < alpha else alpha/3",
        "((alpha - x)/alpha)**2 if x < alpha else 0",
        "2*(x - alpha)/alpha**2 if x < alpha else 0",
    ),
)
