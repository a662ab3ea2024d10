"""The type of every column of text."""

from typing import Any

import pandas as pd

TEXT: Any = (
    "string[pyarrow_numpy]"
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", float("nan"))
)
"""The dtype of a column of text, in which a missing value is NaN under any version of pandas."""
