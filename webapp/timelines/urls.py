from django.urls import path

from webapp.timelines import views

app_name = "timelines"
urlpatterns = [
    path("", views.session_list, name="list"),
    path("take-over/", views.take_over, name="take_over"),
    path("<uuid:session_id>/", views.session_page, name="session"),
    path("<uuid:session_id>/export/<name>", views.export, name="export"),
]
