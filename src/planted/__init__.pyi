from . import experiments as experiments, io as io, models as models, nulls as nulls, theory as theory
from .api import count_triangles as count_triangles, detect as detect, embed as embed
from .data import Array as Array, Graph as Graph, Table as Table
from .embedding import Embedding as Embedding
from .engine.protocols import Candidate as Candidate, Finding as Finding
from .errors import InputError as InputError
from .experiments import power as power, sweep as sweep
from .io import read as read
from .pca import SignalPCA as SignalPCA
from .results import Result as Result

__version__: str
