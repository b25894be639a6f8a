from webapp.studies.models.participant import Invitation, Participant
from webapp.studies.models.stimulus import Stimulus
from webapp.studies.models.study import Study, Version

__all__ = ["Invitation", "Participant", "Stimulus", "Study", "Version"]
