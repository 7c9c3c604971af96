"""A user without a browser: it speaks Streamlit's protocol, so that a load test measures the server."""

import time
from contextlib import ExitStack

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

_PATIENCE_SECONDS = 300


class Visitor(ExitStack):
    def __init__(self, url, page="", query=""):
        super().__init__()
        self._url, self._query, self._page = url, query, {"page_name": page}
        stream = connect(f"{url.replace('http', 'ws', 1)}/_stcore/stream", max_size=None, proxy=None)
        self._socket = self.enter_context(stream)
        self._session = ""
        #: What the last run drew: (kind, element, fragment).
        self.drawn = []
        #: When the latest answer sentence arrived. A page goes on to send the sliders' previews.
        self.answered_at = 0.0

    def _send(self, **message):
        self._socket.send(BackMsg(**message).SerializeToString())

    def _receive(self):
        return ForwardMsg.FromString(self._socket.recv(_PATIENCE_SECONDS))

    def run(self, *states, fragment=""):
        """Send widget states as a browser does, and wait until the page is drawn."""
        request = {"query_string": self._query, "widget_states": {"widgets": states}, "fragment_id": fragment}
        self._send(rerun_script=request | self._page)
        while True:
            message = self._receive()
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self._session, self.drawn = message.new_session.initialize.session_id, []
            elif kind == "navigation":
                self._page = {"page_script_hash": message.navigation.page_script_hash}
            elif kind == "delta" and (name := message.delta.new_element.WhichOneof("type")):
                self.drawn.append((name, getattr(message.delta.new_element, name), message.delta.fragment_id))
                if name == "html" and "ew-sentence" in message.delta.new_element.html.body:
                    self.answered_at = time.monotonic()
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def find(self, kind, text=""):
        """The first such element whose content holds `text`, and its fragment."""
        return next(
            (element, fragment) for name, element, fragment in self.drawn if name == kind and text in str(element)
        )

    @property
    def html(self):
        return "".join(
            element.body for name, element, _ in self.drawn if name == "html" and "<style" not in element.body
        )

    @property
    def failed(self):
        return "ew-error" in self.html or self.saw("exception")

    def saw(self, kind):
        return any(name == kind for name, _, _ in self.drawn)

    def upload(self, name, content):
        uploader, fragment = self.find("file_uploader")
        self._send(file_urls_request={"request_id": name, "file_names": [name], "session_id": self._session})
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        (urls,) = message.file_urls_response.file_urls
        with requests.Session() as http:
            token = http.get(f"{self._url}/_stcore/health").cookies["_streamlit_xsrf"]
            sent = http.put(
                self._url + urls.upload_url, files={"file": (name, content)}, headers={"X-Xsrftoken": token}
            )
            sent.raise_for_status()
        file = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        self.run(
            WidgetState(id=uploader.id, file_uploader_state_value={"uploaded_file_info": [file]}), fragment=fragment
        )
