"""Lines that a mail client, an app or an employer adds to whatever the user writes."""

import re
from functools import lru_cache
from urllib.parse import unquote

from brainmail.mail import links

# A footer is a line made only of these three kinds of word, with at least one of the first two.
# That holds in any word order, and spares "Sent the iPhone back" and "Sent from my accountant".
_SENT = (
    "sent shared gesendet versendet geteilt envoyé partagé enviado enviada compartido obtener "
    "compartilhado inviato inviata condiviso verzonden verstuurd gedeeld skickat skickades sendt "
    "lähetetty wysłane wysłano odesláno odoslané küldve trimis gönderildi poslano dikirim gửi "
    "отправлено надіслано відправлено изпратено στάλθηκε נשלח أرسل أرسلت enviat"
)
_GET = (
    "get download herunterladen beziehen télécharger téléchargez obtenir descargar obter baixe "
    "scarica ottieni downloaden hämta hent hanki pobierz uzyskaj získat edinin скачать скачайте"
)
_MAIL_APPS = "outlook bluemail typeapp"
_READING_APPS = (
    "pocket feedly flipboard instapaper inoreader reeder netnewswire newsblur feedbin unread "
    "readwise reader readkit matter goodlinks raindrop overcast ivory smartnews"
)
_PRODUCTS = (
    f"{_MAIL_APPS} {_READING_APPS} "
    "iphone iphonesta iphonea iphoneu iphonu ipad ipadista ipada ipadu ipod android "
    "ios samsung galaxy blackberry huawei xiaomi pixel xperia htc lg nokia motorola oneplus "
    "windows yahoo aol gmail proton protonmail tuta tutanota fastmail zoho gmx spark superhuman "
    "sparrow airmail mailspring thunderbird edison nine k fairemail smartphone phone mobile tablet "
    "handy smartphonu móvil celular telefon google apple kindle firefox chrome "
    "mailbox почты почта яндекс"
)
_FILLERS = (
    "from my via with using the for on an a mail email e app device secure wireless new all news "
    "verizon at t sprint network powered by lte note pro plus ultra edge watch touch mac mini "
    "please excuse pardon forgive any and brevity typos sorry "
    "von meinem meiner mit der dem für aus diese nachricht wurde gerät mobiltelefon web sicheren "
    "de mon depuis à partir pour avec appareil sécurisée messagerie courrier l application sur "
    "desde mi para con correo seguro el dispositivo en teléfono do meu com o da dal mio per posta "
    "vanaf vanuit mijn met voor van från min mitt för fra til til z mojego dla programu aplikację "
    "ze mého môjho pro az ról ről meu la pe umdan dan imden ımdan için ı u s sa mog dari saya đã "
    "ul des del "
    "được từ của tôi с моего со из для устройства мобильной з мого от από το μου מה שלי من ال الـ"
)
_SENT_WORDS, _GET_WORDS, _MAIL_APP_WORDS, _PRODUCT_WORDS, _FILLER_WORDS = (
    frozenset(words.split()) for words in (_SENT, _GET, _MAIL_APPS, _PRODUCTS, _FILLERS)
)
_KNOWN_WORDS = _SENT_WORDS | _GET_WORDS | _PRODUCT_WORDS | _FILLER_WORDS

_CLIENTS = frozenset(
    f"{_MAIL_APPS} iphone iphonesta iphonea iphoneu iphonu ipad android galaxy blackberry gmail "
    "yahoo aol proton protonmail windows".split()
)

_NAME = r"[a-z][a-z0-9 .!]{1,30}?"
_PHRASE = re.compile(
    rf"(?:私の)?{_NAME}(?:スマートフォン|メール)?から送信(?:されました)?|{_NAME}を(?:入手|取得)"
    rf"|(?:发自|來自|来自|發自|從|从)我的 ?(?:{_NAME}|(?:华为|小米)?手机) ?(?:傳送|发送)?"
    r"|发自\w{2,4}邮箱(?:大师)?|(?:gesendet |versendet )?mit der [\w.]+ mail app(?: \w+sendet)?"
    rf"|(?:获取|取得) ?outlook[a-z ]*|(?:나의 |내 )?{_NAME}에서 (?:보냄|보낸 메일)"
    rf"|ส่งจาก {_NAME}(?: ของฉัน)?|मेरे {_NAME} से भेजा गया"
    r"|sent from (?:my|a) [\w ]{3,25}[,.;(–—-]"
    r".{0,50}(?:typos?|brevity|auto-?correct|errors)\b.{0,30}"
    r"|(?:sent|shared) (?:from|via|using|with) (?:the )?(?:[\w.&']+ ){1,4}app(?: for \w+)?"
    rf"|[–— ]*via(?: the)?(?: @?(?:{_READING_APPS.replace(' ', '|')}))+(?: app)?(?: for \w+)?"
    r"|(?:sent|shared) via @\w+|virus-?fre[ei]|sans virus|virenfrei|libre de virus"
    r"|sent with tuta\w*[;,].*|this e-?mail has been checked for viruses by .*"
    r"|(?:this|diese|cet?|este|questa) .{0,60}(?:avast|avg) anti-?virus.{0,40}"
    r"|sent on the go\b.{0,30}typos|shared from flipboard, your personal magazine"
    r"|yahoo mail: search, organi[sz]e, conquer"
    r"|caution: this e-?mail originated (?:from )?outside .*|\[(?:cid:\S+|image: [^\]]*)\]"
)
# "Sent from" a name that is not known here, which the rest of the line shows to be a product's.
_SENT_FROM = re.compile(
    r"(?:Sent|Envoyé|Enviado|Gesendet) (?:from|via|with|using|depuis|desde|mit) "
)
# The links in footers, which tell a footer in any language.
_PRODUCT_LINK = re.compile(
    r"aka\.ms/(?:o0ukef|aab9ysg|ghei36|qtex0l|getoutlook)|fwlink/\?linkid=550986"
    r"|(?:mail|go)\.onelink\.me/|avast\.com/sig-email|avg\.com/email-signature|flpbd\.it/now",
    re.I,
)
_ADVERT = re.compile(r"\b(?:get|download|install|try|explore)\b.*\bapp\b", re.I)
_APP_STORE = re.compile(
    r"(?:apps|itunes)\.apple\.com|play\.google\.com|onelink\.(?:me|to)|app\.link|/(?:download|app)s?\b"
)
_DISCLAIMER = re.compile(
    r"confidentiality notice|the information transmitted"
    r"|disclaimer: this|please consider the environment before printing"
    r"|(?:the (?:information|contents?) (?:\w+ ){1,3})?(?:this|diese|ce|este|questo) "
    r"(?:e-?mail|message|communication|nachricht|courriel|mensaje|correo|messaggio)\b.{0,150}"
    r"(?:confiden[tc]i[ae]l|privileged|vertraulich|riservat)",
    re.I,
)
_LEGAL = re.compile(
    r"intended|recipient|in error|addressee|printing|adressat|empfänger|irrtümlich|destinat", re.I
)
_SMALL_PRINT = re.compile(
    rf"{_LEGAL.pattern}|confiden|privileg|privacy|legal|prohibit|unauthori|notify|sender|liabil"
    r"|disclos|registered|virus|vertraulich|gestattet|absender|interdit|expéditeur|remitente",
    re.I,
)
_WORD = re.compile(r"\b[^\W\d]+\b")  # a model's number is no word
_MARKS = re.compile(r"[\u064b-\u0652]")  # Arabic vowels, which are optional
_MAX_LENGTH = 250
_MAX_WORDS = 8


@lru_cache(maxsize=64)  # a backlog ends in the same few lines again and again
def is_footer(line: str) -> bool:
    text = _wording(line)
    if not text or len(text) > _MAX_LENGTH:
        return False
    if len(text.split()) <= _MAX_WORDS and _PRODUCT_LINK.search(unquote(line)):
        return True
    words = set(_WORD.findall(_MARKS.sub("", text)))
    if _SENT_FROM.match(line) and _names_a_product(line, words):
        return True
    if words <= _KNOWN_WORDS:
        if words & _SENT_WORDS and words & _PRODUCT_WORDS:
            return True
        if words & _GET_WORDS and words & _MAIL_APP_WORDS and words & {"ios", "android", "mac"}:
            return True
    return any(map(_PHRASE.fullmatch, {text, line.strip().lower()[:_MAX_LENGTH]}))


@lru_cache(maxsize=64)
def is_stock(footer: str) -> bool:
    """Tell whether a footer is word for word a mail client's, and so not worth setting aside."""
    text = _wording(footer)
    words = set(_WORD.findall(text))
    if not text.isascii() and _PHRASE.fullmatch(text):
        words = set(re.findall("[a-z]+", text))
    is_sentence = re.match(r"(?:sent|shared) (?!from|via|with|using)", text)  # "Sent the iPad"
    is_known = words <= _KNOWN_WORDS and bool(words & _CLIENTS) and not is_sentence
    has_other_link = any(not _PRODUCT_LINK.search(link.url) for link in links.found_in(footer))
    return is_known and not has_other_link


def shared_links(footer: str) -> list[links.FoundLink]:
    """Return the links on a footer's line that the user shared, and not the footer's own."""
    return [
        link
        for link in links.found_in(footer)
        if not (link.label or _PRODUCT_LINK.search(link.url))
        and not footer[: link.start].rstrip().endswith(("<", "("))
    ]


def has_product_link(line: str) -> bool:
    return any(_PRODUCT_LINK.search(link.url) for link in links.found_in(line))


def _wording(line: str) -> str:
    return links.prose(links.labels_only(line)).strip(" \t<>()[]-_*.。").lower()


def _names_a_product(line: str, words: set[str]) -> bool:
    text = links.prose(links.labels_only(line))
    unknown = [word for word in _WORD.findall(text) if word.lower() not in _KNOWN_WORDS]
    is_linked = any(link.label or link.is_site_root for link in links.found_in(line))
    is_product = words & _PRODUCT_WORDS or words & {"my", "application"} or is_linked
    return bool(is_product and unknown) and all(word[0].isupper() for word in unknown)


def is_app_advert(line: str) -> bool:
    """Tell "Get the app" with a link to it, which is a footer only beside some other link."""
    may_be = len(line) <= 2 * _MAX_LENGTH and "app" in line.lower()
    return may_be and bool(_ADVERT.search(line) and _APP_STORE.search(line))


def disclaimer_length(paragraph: list[str]) -> int:
    """Return how many of the lines are a disclaimer. The user may have typed right below it."""
    text = " ".join(" ".join(paragraph[:20])[:1000].split()).lstrip("*_-= ")
    if not (_DISCLAIMER.match(text) and _LEGAL.search(text)):
        return 0
    last = max(
        (number for number, line in enumerate(paragraph) if _SMALL_PRINT.search(line)), default=0
    )
    for number in range(last, len(paragraph)):
        if paragraph[number].rstrip("*_ ").endswith("."):
            return number + 1
    return last + 1
