from django.urls import path

from webapp.coding.views import comparing, queue

app_name = "coding"
urlpatterns = [
    path("", queue.queue, name="queue"),
    path("codings.csv", queue.export, name="export"),
    path("frames/<uuid:session_id>/", queue.add_frame, name="add_frame"),
    path("pass/", queue.pass_the_rest, name="pass"),
    path("pictures/", queue.add_picture, name="add_picture"),
    path("samples/", queue.add_samples, name="add_samples"),
    path("schematic.svg", comparing.schematic, name="schematic"),
    path("<uuid:item_id>/", comparing.item_page, name="item"),
    path("<uuid:item_id>/grade/", comparing.grade, name="grade"),
    path("<uuid:item_id>/neutral/", comparing.neutral, name="neutral"),
    path("<uuid:item_id>/picture/", comparing.picture, name="picture"),
    path("<uuid:item_id>/remove/", comparing.remove, name="remove"),
    path("<uuid:item_id>/save/", comparing.save, name="save"),
    path("<uuid:item_id>/start/", comparing.start, name="start"),
    path("<uuid:item_id>/undo/", comparing.undo, name="undo"),
]
