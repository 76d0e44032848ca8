from .reader import read as read
from .writer import write as write
