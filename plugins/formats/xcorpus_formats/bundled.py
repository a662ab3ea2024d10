"""The bundled audio and table formats. Each imports its libraries when it is first used."""

from pathlib import Path
from typing import Any

from xcorpus import AudioFormat, TableFormat
from xcorpus_formats.claims import format_of

AUDIO_EXTENSIONS = tuple(
    """
    .wav .wave .flac .sph .nist .aiff .aif .aifc .au .snd .caf .w64 .rf64 .wv .bwf .ape .tta .tak
    .shn .alac .mlp .thd .voc .ircam .sf .paf .pvf .avr .sox .nsp .dsf
    .ogg .oga .opus .m4a .aac .mp3 .mp2 .wma .amr .mka .m4b .m4r .f4a .adts .weba .spx .mp1 .mpa
    .mpga .ac3 .eac3 .ec3 .dts .mpc .oma .ra .awb .3ga .gsm .g722 .qcp .dss
    .avi .mp4 .mov .mkv .webm .flv .wmv .mpg .3gp .m4v .qt .f4v .ogv .ogx .asf .mpeg .vob .ts .mts
    .m2ts .mxf .dv .nut .rm .rmvb .3g2 .3gpp
    """.split()
)
"""The bundled audio formats: lossless formats first, then lossy ones, then video."""

JSON = (".jsonl", ".ndjson", ".json")


class Media(AudioFormat):
    """Sound and video that libsndfile or FFmpeg decodes. It goes by a file's content."""

    name, extensions = "media", AUDIO_EXTENSIONS

    def open(self, file: Path, track: int = 0) -> Any:
        from xcorpus_formats.audio.recording import Recording

        return Recording(file, track)

    def decoder_for(self, file: Any) -> Any:
        """Give the core its decoder for a path or for bytes: this format's, or a claimant's."""
        from xcorpus_formats.audio.decoder import Decoder

        form = self if isinstance(file, bytes) else format_of("audio", file) or self
        return Decoder(form, "" if type(form) is Media else f" format {form.name} {form.version}")

    def digests(self, files: Any, stamps: Any) -> Any:
        """Give the core the SHA-256 of files in any format, or None where one cannot be read."""
        from xcorpus_formats.audio.stamps import remembered_digests

        return remembered_digests(files, stamps)


class TextTable(TableFormat):
    """Cells between commas, semicolons, tabs or bars, and JSON records."""

    name, extensions = "text-table", (".csv", ".tsv", ".txt", *JSON)

    def read(self, file: Path, encoding: str | None = None) -> Any:
        from xcorpus_formats.tables.delimited import text_table

        return text_table(file, encoding)


class Workbook(TableFormat):
    """Excel and OpenDocument workbooks."""

    name, extensions = "workbook", (".xlsx", ".xlsm", ".xls", ".ods")

    def read(self, file: Path) -> Any:
        from xcorpus_formats.tables.workbooks import sheets

        return dict(sheets(file))


class ParquetTable(TableFormat):
    """Parquet tables, without the audio or embeddings in them."""

    name, extensions = "parquet-table", (".parquet", ".pq")

    def read(self, file: Path) -> Any:
        from xcorpus_formats.tables.records import parquet_records

        return parquet_records(file)
