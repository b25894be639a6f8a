from django.urls import path

from webapp.capture import views

app_name = "capture"
urlpatterns = [
    path("", views.home, name="home"),
    path("record/", views.record, name="record"),
    path("record/<uuid:session_id>/", views.resume, name="resume"),
]
