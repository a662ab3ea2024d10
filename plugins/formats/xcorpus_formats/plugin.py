"""The plugin's entry point."""

from xcorpus import Command, Format, hookimpl
from xcorpus_formats.bundled import Media, ParquetTable, TextTable, Workbook
from xcorpus_formats.features.cache_command import cache
from xcorpus_formats.features.command import extract
from xcorpus_formats.features.files import Arff, Csv, Parquet


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(extract), Command.of(cache)]


@hookimpl
def xcorpus_formats() -> list[Format]:
    return [Media(), TextTable(), Workbook(), ParquetTable(), Parquet(), Csv(), Arff()]
