from . import base as base
from . import events as events
from . import maps as maps
from . import model as model
from . import readers as readers
from . import saliency as saliency
from . import statistics as statistics
from . import video as video
