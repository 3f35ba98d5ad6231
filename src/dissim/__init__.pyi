from .base.errors import InputError as InputError
from .classifiers.ensembles import FixedCombiner as FixedCombiner
from .classifiers.ensembles import TrainedCombiner as TrainedCombiner
from .classifiers.linear import LinearNormalClassifier as LinearNormalClassifier
from .classifiers.neighbours import NearestPrototypeClassifier as NearestPrototypeClassifier
from .classifiers.neighbours import NeighboursClassifier as NeighboursClassifier
from .classifiers.neighbours import ParzenClassifier as ParzenClassifier
from .classifiers.transformer import DissimilarityTransformer as DissimilarityTransformer
from .datasets.builtin import load_builtin as load_builtin
from .datasets.dataset import Dataset as Dataset
from .evaluation.diagnostics import diagnose as diagnose
from .evaluation.embedding import embed as embed
from .evaluation.embedding_transformer import PseudoEuclideanEmbedding as PseudoEuclideanEmbedding
from .io.loading import load as load
from .measures.driver import pairwise as pairwise
from .measures.representation import Representation as Representation
from .measures.representation import get_representation as get_representation
from .model.classifier import DissimilarityClassifier as DissimilarityClassifier
from .model.model_file import load_model as load_model
from .prototypes.methods import edit as edit
from .prototypes.methods import select as select
from .prototypes.multiedit import multiedit as multiedit
from .prototypes.samplers import EditingSampler as EditingSampler

__version__: str
