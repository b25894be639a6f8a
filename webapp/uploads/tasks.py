from django.utils import timezone

from webapp.jobs.periodic import periodic
from webapp.uploads.models import ABANDONED_AFTER, Upload


@periodic
def remove_abandoned_uploads() -> None:
    abandoned = Upload.objects.unclaimed().filter(heard_at__lt=timezone.now() - ABANDONED_AFTER)
    if abandoned.exists():
        abandoned.update(state=Upload.State.DISCARDED)
    Upload.objects.purge()
