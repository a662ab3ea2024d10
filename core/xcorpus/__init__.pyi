import xcorpus_acoustics
import xcorpus_authoring
import xcorpus_corpora
import xcorpus_encoders
import xcorpus_formats
import xcorpus_methods
import xcorpus_models
import xcorpus_recordings
import xcorpus_report

from . import options as options
from . import screen as screen
from . import testing as testing
from .api.runs import rerun as rerun
from .api.runs import run as run
from .api.runs import run_record as run_record
from .audio.blocks import AudioInfo as AudioInfo
from .audio.blocks import Block as Block
from .audio.blocks import check_form as check_form
from .audio.channels import ChannelMeter as ChannelMeter
from .audio.cues import CUES as CUES
from .audio.cues import cues_of as cues_of
from .audio.decoding import File as File
from .audio.examination import Examined as Examined
from .audio.examination import examine_audio as examine_audio
from .audio.examination import same_recording as same_recording
from .audio.fingerprints import recordings as recordings
from .audio.flaws import Flaw as Flaw
from .audio.preparation import checked_samples as checked_samples
from .audio.preparation import load_audio as load_audio
from .audio.preparation import prepare_audio as prepare_audio
from .audio.speech import speech_span as speech_span
from .audio.streaming import audio_blocks as audio_blocks
from .audio.streaming import audio_info as audio_info
from .corpus.clip_table import clip_table as clip_table
from .corpus.labels import LEVELS as LEVELS
from .corpus.labels import Labeller as Labeller
from .corpus.labels import MappingArgument as MappingArgument
from .corpus.labels import Rule as Rule
from .corpus.ratings import DIMENSIONS as DIMENSIONS
from .corpus.ratings import RATINGS as RATINGS
from .corpus.sources import CorpusArgument as CorpusArgument
from .corpus.sources import Source as Source
from .corpus.sources import parse_source as parse_source
from .corpus.speakers import within_recordings as within_recordings
from .corpus.utterances import DERIVED_COLUMNS as DERIVED_COLUMNS
from .corpus.utterances import Corpora as Corpora
from .corpus.utterances import clip_names as clip_names
from .corpus.utterances import clip_places as clip_places
from .corpus.utterances import column_called as column_called
from .corpus.utterances import load_corpora as load_corpora
from .corpus.vocabulary import EMOTIONS as EMOTIONS
from .corpus.vocabulary import PARTITION as PARTITION
from .corpus.vocabulary import emotion_name as emotion_name
from .corpus.vocabulary import fold as fold
from .corpus.vocabulary import is_marker as is_marker
from .corpus.vocabulary import is_missing as is_missing
from .corpus.vocabulary import near_miss as near_miss
from .corpus.vocabulary import partition_name as partition_name
from .errors import UnusableAudio as UnusableAudio
from .errors import XcError as XcError
from .errors import blaming as blaming
from .evaluation.columns import Evaluated as Evaluated
from .evaluation.engine import evaluate as evaluate
from .evaluation.engine import results_of as results_of
from .evaluation.engine import run_experiments as run_experiments
from .evaluation.folds import Predicted as Predicted
from .evaluation.plan import PlannedSplit as PlannedSplit
from .evaluation.plan import proposed_splits as proposed_splits
from .evaluation.problems import Problem as Problem
from .evaluation.problems import problems_of as problems_of
from .evaluation.separation import Fold as Fold
from .evaluation.separation import Separator as Separator
from .experiment import EXTERNAL as EXTERNAL
from .experiment import GIVEN as GIVEN
from .experiment import Experiment as Experiment
from .experiment import Transfer as Transfer
from .experiment import declare as declare
from .features.extraction import Features as Features
from .features.extraction import extract_features as extract_features
from .features.sets import DEFAULT_FEATURES as DEFAULT_FEATURES
from .features.sets import FeatureSet as FeatureSet
from .features.sets import feature_set as feature_set
from .hooks.component import Doubles as Doubles
from .hooks.component import Floats as Floats
from .hooks.component import Ids as Ids
from .hooks.component import Mask as Mask
from .hooks.component import Rows as Rows
from .hooks.component import Use as Use
from .hooks.corpus import MIX as MIX
from .hooks.corpus import Archive as Archive
from .hooks.corpus import Clip as Clip
from .hooks.corpus import Corpus as Corpus
from .hooks.corpus import LabelMapping as LabelMapping
from .hooks.degradation import Degradation as Degradation
from .hooks.evaluator import Evaluator as Evaluator
from .hooks.evaluator import Split as Split
from .hooks.feature_extractor import SAMPLE_RATE as SAMPLE_RATE
from .hooks.feature_extractor import FeatureExtractor as FeatureExtractor
from .hooks.format import AudioFormat as AudioFormat
from .hooks.format import AudioStream as AudioStream
from .hooks.format import FeatureFormat as FeatureFormat
from .hooks.format import Format as Format
from .hooks.format import TableFormat as TableFormat
from .hooks.method import Method as Method
from .hooks.method import State as State
from .hooks.normalizer import Normalizer as Normalizer
from .hooks.normalizer import Side as Side
from .hooks.others import Adapter as Adapter
from .hooks.others import Classes as Classes
from .hooks.others import Classifier as Classifier
from .hooks.others import Command as Command
from .hooks.others import Learn as Learn
from .hooks.others import Rating as Rating
from .hooks.others import Reporter as Reporter
from .hooks.others import Selector as Selector
from .hooks.others import Study as Study
from .hooks.others import Task as Task
from .hooks.registry import API_VERSION as API_VERSION
from .hooks.registry import plugins as plugins
from .hooks.segmenter import Recording as Recording
from .hooks.segmenter import Segment as Segment
from .hooks.segmenter import Segmenter as Segmenter
from .hooks.segmenter import channel_name as channel_name
from .hooks.settings import Components as Components
from .hooks.settings import changed_settings as changed_settings
from .hooks.settings import settings_of as settings_of
from .hooks.specs import hookimpl as hookimpl
from .notes import Note as Note
from .results.method_names import method_names as method_names
from .results.method_names import parts_of as parts_of
from .results.metrics import CCC as CCC
from .results.metrics import MACRO_F1 as MACRO_F1
from .results.metrics import UAR as UAR
from .results.metrics import Estimate as Estimate
from .results.metrics import Metric as Metric
from .results.metrics import Tally as Tally
from .results.metrics import jackknife as jackknife
from .results.record import Record as Record
from .results.run_results import Exhibit as Exhibit
from .results.run_results import Results as Results
from .results.run_results import check_run_folder as check_run_folder
from .results.run_results import combine as combine
from .results.run_results import open_run as open_run
from .results.scores import score as score
from .results.tallies import SAME_TEST as SAME_TEST
from .results.tallies import Tallier as Tallier
from .system.argument_types import typed as typed
from .system.digests import settled_stamp as settled_stamp
from .system.folders import cache_folder as cache_folder
from .system.folders import data_folder as data_folder
from .system.folders import unpacked_folder as unpacked_folder
from .system.locks import locked as locked
from .system.publishing import check_file_free as check_file_free
from .system.publishing import check_free as check_free
from .system.publishing import publishing as publishing
from .system.publishing import publishing_file as publishing_file
from .system.safe_csv import defused as defused
from .system.safe_csv import read_csv as read_csv
from .system.safe_csv import restored as restored
from .system.safe_csv import write_csv as write_csv
from .system.text_columns import TEXT as TEXT
from .system.workers import Workers as Workers
from .training.clips import Clips as Clips
from .training.pipeline import FittedMethod as FittedMethod
from .training.pipeline import Pipeline as Pipeline
from .training.speaker_folds import speaker_folds as speaker_folds
from .training.states import chosen_parameters as chosen_parameters
from .training.voting import Answer as Answer
from .training.voting import vote as vote

# What plugins add, through the entry-point group `xcorpus.api`
extract = xcorpus_formats.extract
read_text = xcorpus_formats.read_text
save_frame = xcorpus_formats.save_frame
TABLE_EXTENSIONS = xcorpus_formats.TABLE_EXTENSIONS
Columns = xcorpus_formats.Columns
MissingColumn = xcorpus_formats.MissingColumn
Row = xcorpus_formats.Row
read_columns = xcorpus_formats.read_columns
read_table = xcorpus_formats.read_table
load_inputs = xcorpus_recordings.load_inputs
new_plugin = xcorpus_authoring.new_plugin
normalize = xcorpus_methods.normalize
splits = xcorpus_methods.splits
limited = xcorpus_methods.limited
score_system = xcorpus_report.score_system
compare_runs = xcorpus_report.compare_runs
cue_matrix = xcorpus_corpora.cue_matrix
shortcut_scores = xcorpus_corpora.shortcut_scores
free_memory = xcorpus_encoders.free_memory
Validated = xcorpus_models.Validated
fit_and_validate = xcorpus_models.fit_and_validate
rate_and_validate = xcorpus_models.rate_and_validate
AUDIO_EXTENSIONS = xcorpus_formats.AUDIO_EXTENSIONS
audio_files = xcorpus_formats.audio_files
files_below = xcorpus_formats.files_below
prepare_corpora = xcorpus_methods.prepare_corpora
Guide = xcorpus_methods.Guide
Condition = xcorpus_acoustics.Condition
degraded_copies = xcorpus_acoustics.degraded_copies
Normalized = xcorpus_methods.Normalized
Moments = xcorpus_methods.Moments
check_rates = xcorpus_methods.check_rates
check_groups = xcorpus_methods.check_groups
problem_of = xcorpus_methods.problem_of
held_out_folds = xcorpus_methods.held_out_folds
declare_each = xcorpus_methods.declare_each
check_levels = xcorpus_methods.check_levels
read_mapping = xcorpus_corpora.read_mapping
cache_usage = xcorpus_formats.cache_usage
clear_cache = xcorpus_formats.clear_cache
show_results = xcorpus_report.show_results
