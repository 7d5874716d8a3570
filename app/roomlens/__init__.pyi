from .demonstration import demo as demo
from .pipeline import run as run
from .pipeline import stage as stage
from .queries import sql as sql
from .queries import status as status
from .web import serve as serve
