"""The formats that come with xcorpus. Each imports its libraries when it is first used."""

from xcorpus import AudioFormat, TableFormat
from xcorpus_formats.folders import AUDIO_EXTENSIONS
from xcorpus_formats.tables.reading import TABLE_EXTENSIONS


class Media(AudioFormat):
    """Sound and video files that libsndfile or FFmpeg decodes."""

    name, extensions = "media", AUDIO_EXTENSIONS


class Tables(TableFormat):
    """Text tables, workbooks, Parquet and JSON."""

    name, extensions = "tables", TABLE_EXTENSIONS
