"""The plugin's entry point."""

from typing import Any

from xcorpus import Command, Format, hookimpl
from xcorpus_formats.bundled import Media, ParquetTable, TextTable, Workbook
from xcorpus_formats.features.cache_usage import cache
from xcorpus_formats.features.command import extract
from xcorpus_formats.features.files import Arff, Csv, Parquet
from xcorpus_formats.features.outside.naming import FeatureFiles


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(extract), Command.of(cache)]


@hookimpl
def xcorpus_formats() -> list[Format]:
    return [
        Media(),
        TextTable(),
        Workbook(),
        ParquetTable(),
        Parquet(),
        Csv(),
        Arff(),
        FeatureFiles(),
    ]


@hookimpl
def xcorpus_check_plan(experiment: Any, utterances: Any, components: Any) -> list[str]:
    if f"{FeatureFiles.name}.paths" not in experiment.settings:
        return []
    from xcorpus_formats.features.outside.plan_check import check_plan

    return check_plan(experiment, utterances, components)
