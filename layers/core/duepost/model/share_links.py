"""What the share links of file hosts stand for. A share link opens a page, not the file."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

_DRIVE_FILE = "https://drive.usercontent.google.com/download?"
_UPLOAD = "Download the file, and upload it."
_ONE_FILE = "Share one file and give its link, or upload the file."


class File(NamedTuple):
    url: str
    # None if only the URL's ending can tell.
    type: str | None = None


def _drive(link: re.Match[str], _: str | None) -> File:
    # Older files need their resource key. `confirm` skips the page that warns of a large file.
    key = parse_qs(link.string.partition("?")[2]).get("resourcekey", [])
    query = {"id": link["id"], "export": "download", "confirm": "t", "resourcekey": key}
    return File(_DRIVE_FILE + urlencode(query, doseq=True))


def _dropbox(link: re.Match[str], _: str | None) -> File:
    # The rest of the query stays: `rlkey` is what grants access.
    query = [it for it in (link["query"] or "").split("&") if it and not it.startswith("dl=")]
    return File(f"https://www.dropbox.com/{link['path']}?{'&'.join([*query, 'raw=1'])}")


def _sharepoint(link: re.Match[str], _: str | None) -> File:
    site = {"g": "", "s": "sites/", "t": "teams/", "p": "personal/"}[link["area"]] + link["site"]
    url = f"https://{link['host']}/{site}_layouts/15/download.aspx?share={link['token']}"
    return File(url, {"i": "image", "v": "video"}.get(link["kind"]))


def _imgur(link: re.Match[str], given_type: str | None) -> File:
    # Imgur serves an image under any image's ending.
    is_video = given_type == "video" or link["ending"] in (".gifv", ".mp4")
    return File(f"https://i.imgur.com/{link['id']}.{'mp4' if is_video else 'jpg'}")


def _at(template: str) -> Callable[[re.Match[str], str | None], File]:
    return lambda link, _: File(link.expand(template))


# Each pattern is matched from the host on, without any "www.".
_FILES: dict[str, Callable[[re.Match[str], str | None], File]] = {
    r"(?:drive|docs)\.google\.com/(?:a/[^/]+/)?(?:u/\d+/)?"
    r"(?:file/(?:u/\d+/)?d/|(?:open|uc)\?(?:[^&]*&)*?id=)(?P<id>[\w-]+)": _drive,
    r"dropbox\.com/(?!.*[?&](?:dl|raw)=1)"
    r"(?P<path>(?:s|scl/fi)/[^?]+|(?:sh|scl/fo)/[^?]+\.\w{3,4})(?:\?(?P<query>.*))?$": _dropbox,
    r"(?P<host>[\w-]+\.sharepoint\.com)/:(?P<kind>[ivu]):/(?P<area>[gstp])/"
    r"(?P<site>(?:[^/?]+/){0,2})(?P<token>[\w-]+)(?:\?|$)": _sharepoint,
    r"onedrive\.live\.com/(?:embed|redir)\?(?!.*width=)(?=.*authkey=)(.*)": _at(
        r"https://onedrive.live.com/download?\1"
    ),
    r"github\.com/([^/]+/[^/]+)/blob/(?!.*[?&]raw=)([^?]+)": _at(
        r"https://raw.githubusercontent.com/\1/\2"
    ),
    r"gitlab\.com/([^?]+?)/-/blob/([^?]+)": _at(r"https://gitlab.com/\1/-/raw/\2"),
    r"(commons\.(?:m\.)?wikimedia\.org|[a-z-]+\.(?:m\.)?wikipedia\.org)/wiki/"
    # Each language has its own word for "File".
    r"(?!Special:)[^/:]+?(?::|%3A)([^?/]+\.\w{3,4})(?:\?|$)": _at(
        r"https://\1/wiki/Special:FilePath/\2"
    ),
    r"(?:m\.|i\.(?=.*\.gifv))?imgur\.com/(?!gallery|upload)(?P<id>[A-Za-z0-9]{5,8})"
    r"(?P<ending>\.gifv|\.mp4)?/?(?:\?|$)": _imgur,
}

# Pages whose link doesn't tell where the file is: what each is, and the fix.
_PAGES = {
    r"drive\.google\.com/(?:drive|folderview)": ("a Google Drive folder", _ONE_FILE),
    r"docs\.google\.com/[^?]*/(?:edit|view)\b": ("a Google document", _UPLOAD),
    r"photos\.google\.com/|photos\.app\.goo\.gl/|goo\.gl/photos/": ("Google Photos", _UPLOAD),
    r"(?:share\.)?icloud\.com/": ("iCloud", _UPLOAD),
    r"dropbox\.com/(?:sh|scl/fo)/(?![^?]*\.\w{3,4}(?:\?|$))": ("a Dropbox folder", _ONE_FILE),
    r"dropbox\.com/(?:home|preview|t)\b": ("a page of Dropbox", _ONE_FILE),
    r"[\w-]+\.sharepoint\.com/:f:/|1drv\.ms/f/": ("a OneDrive folder", _ONE_FILE),
    r"(?:[\w-]+\.sharepoint\.com/:\w:/|1drv\.ms/|onedrive\.live\.com/(?!download))"
    r"(?!.*[?&](?:download=1|width=))": ("a page of OneDrive", _UPLOAD),
    r"(?:[\w-]+\.){0,2}box\.com/(?:s|file|folder)/": ("a page of Box", _UPLOAD),
    r"github\.com/[^/]+/[^/]+/tree/": ("a GitHub folder", _ONE_FILE),
    r"(?:m\.)?imgur\.com/(?:a|gallery|t|r)/": (
        "an Imgur album",
        "Copy the address of the image itself, which starts with i.imgur.com.",
    ),
    r"giphy\.com/|tenor\.com/(?:[\w-]+/)?view/": (
        "a GIF's page",
        "Give a link to GIPHY as the post's GIF, which is gif_id.",
    ),
    r"we\.tl/|wetransfer\.com/|mega\.nz/|canva\.com/design/|flickr\.com/photos/|flic\.kr/": (
        "a web page",
        _UPLOAD,
    ),
    r"(?:m\.)?youtube\.com/|youtu\.be/|vimeo\.com/\d|tiktok\.com/@|instagram\.com/(?:p|reel)/"
    r"(?![^?]*/media)": ("a web page", "Make it the post's link card, or upload the file."),
}


def file_behind(url: str, given_type: str | None) -> File:
    """Any other URL stands for itself."""
    place = _from_host(url)
    for pattern, convert in _FILES.items():
        if link := re.match(pattern, place):
            return convert(link, given_type)
    return File(url)


def page_problem(url: str) -> str | None:
    place = _from_host(url)
    for pattern, (what, fix) in _PAGES.items():
        if re.match(pattern, place):
            return f"This link opens {what}, and Threads needs the file itself. {fix}"
    return None


def is_on_drive(url: str) -> bool:
    return url.startswith(_DRIVE_FILE)


def _from_host(url: str) -> str:
    host, slash, rest = url.partition("://")[2].partition("#")[0].partition("/")
    return host.lower().removeprefix("www.") + slash + rest
