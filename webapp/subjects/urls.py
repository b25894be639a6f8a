from django.urls import path

from webapp.subjects import views

app_name = "subjects"
urlpatterns = [
    path("", views.subject_list, name="list"),
    path("new/", views.edit, name="new"),
    path("import/", views.import_table, name="import"),
    path("import/confirm/", views.confirm_import, name="confirm_import"),
    path("<uuid:subject_id>/", views.subject_page, name="subject"),
    path("<uuid:subject_id>/edit/", views.edit, name="edit"),
    path("<uuid:subject_id>/consent/", views.record_consent, name="consent"),
    path("<uuid:subject_id>/merge/", views.merge, name="merge"),
    path("<uuid:subject_id>/export/", views.export, name="export"),
    path("<uuid:subject_id>/erase/", views.erase, name="erase"),
]
