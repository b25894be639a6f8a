from django.urls import path

from webapp.uploads import views

app_name = "uploads"
urlpatterns = [
    path("", views.begin, name="begin"),
    path("<uuid:upload_id>/", views.part_or_cancel, name="upload"),
]
