from django.urls import include, path

urlpatterns = [
    path("", include("webapp.capture.urls")),
    path("accounts/", include("webapp.accounts.urls")),
    path("sessions/", include("webapp.timelines.urls")),
    path("api/", include("webapp.api.urls")),
    path("sessions/<uuid:session_id>/video/", include("webapp.videos.urls")),
    path("uploads/", include("webapp.uploads.urls")),
]
