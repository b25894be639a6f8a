from django.urls import path

from webapp.datasets.views import browsing, imports, recording

app_name = "datasets"
urlpatterns = [
    path("", browsing.listing, name="list"),
    path("new/", browsing.create, name="create"),
    path("imports/", imports.begin, name="import"),
    path("imports/<uuid:import_id>/", imports.preview, name="preview"),
    path("imports/<uuid:import_id>/discard/", imports.discard, name="discard"),
    path("samples/<uuid:sample_id>.jpg", browsing.thumbnail, name="thumbnail"),
    path("samples/<uuid:sample_id>.wav", browsing.sound, name="sound"),
    path("spans/<uuid:session_id>/", recording.span, name="add_span"),
    path("<uuid:dataset_id>/", browsing.dataset_page, name="dataset"),
    path("<uuid:dataset_id>/delete/", browsing.delete, name="delete"),
    path("<uuid:dataset_id>/export/", browsing.export, name="export"),
    path("<uuid:dataset_id>/job/", imports.job, name="job"),
    path("<uuid:dataset_id>/record/", recording.record, name="record"),
    path("<uuid:dataset_id>/rename/", browsing.rename, name="rename"),
    path("<uuid:dataset_id>/skipped/", browsing.skipped, name="skipped"),
]
