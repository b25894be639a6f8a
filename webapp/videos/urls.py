from django.urls import path

from webapp.videos import views

app_name = "videos"
urlpatterns = [
    path("", views.clip_list, name="list"),
    path("begin/", views.begin, name="begin"),
    path("delete/", views.delete, name="delete"),
    path("<uuid:clip_id>/", views.play, name="play"),
    path("<uuid:clip_id>/original/", views.download, name="download"),
]
