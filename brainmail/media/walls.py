"""Telling an article from the pages that stand in for one, by how they word themselves.

The patterns are matched against lower-case text, and run through English, German, French, Spanish,
Italian, Portuguese, Dutch, Swedish, Danish, Norwegian, Polish, Russian and Japanese.

A wall is known by what it says to the reader, and by having little else to say. So an article that
discusses or quotes a wall is kept, and so is a short one with a cookie notice beside it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from lxml.html import HtmlElement

from brainmail.media.html.head import parts_of
from brainmail.media.markup import shown_text
from brainmail.media.values import ReadError
from brainmail.text.characters import one_line
from brainmail.text.url_shapes import is_index_address, lost_its_article, same_site
from brainmail.text.urls import web_address

# Lengths are in UTF-8 bytes, which weigh Japanese and European prose about alike.
_USUAL_WALL = 1200
_LONGEST_WALL = 6000
_SHORTEST_SENTENCE = 40
_STRAY_SHARE = 0.3
_FEWEST_STORIES = 3
_SHORTEST_HEADLINE = 15
_LONGEST_TEASER = 400
_STOPS = ".!?… "
_LONG_WALL_WORDS = ("cookie", "クッキー", "consent", "subscri", "abonn", "cloudflare")
_SEARCHED_CHARACTERS = 20_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。\n]")
_QUOTATION = re.compile(
    r"""["“„«「][^"“”«»「」\n]{1,200}["”“»」]|(?<!\w)['‘][^'’\n]{1,200}['’](?!\w)"""
)
_CHALLENGE = re.compile(r"_cf_chl_opt|captcha-delivery\.com|px-captcha|gokuProps|anubis_challenge")
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s{0,9}:\s{0,9}"?false', re.IGNORECASE)


@dataclass(frozen=True)
class Wall:
    """A kind of stand-in page.

    `titles` are whole titles that it goes by, and `phrases` what it says to the reader: one of the
    two must be found. `words` mark the rest of its sentences. `slack` is how many bytes of other
    prose it may hold before it counts as an article; under a telling title it may hold more.
    """

    reason: str
    message: str
    titles: str
    phrases: str
    words: str
    slack: int = 60
    slack_under_title: int = 500
    dead: bool = False


BOT_CHECK = Wall(
    "bot check",
    "The site answered with a bot check in place of the article; open it in a browser.",
    titles=r"just a moment|attention required|one (?:more step|moment,? please)|security check"
    r"|are you (?:a )?(?:robot|human)|(?:human|bot) verification|robot (?:check|or human)|captcha"
    r"|pardon our interruption|access to this page has been denied|ddos-guard|client challenge"
    r"|making sure you're not a bot|vercel security checkpoint|nur einen moment|un instant"
    r"|un momento|ci siamo quasi|um momento|even geduld|один момент|しばらくお待ちください",
    phrases=r"(?:verify(?:ing)?|confirm|prove|make sure|checking|know)(?: that| if)? you"
    r"(?: are|'re) (?:a |not a )?(?:human|real person|robot|bot)\b"
    r"|checking (?:your browser|if the site conn)"
    r"|(?:detected|noticed) unusual (?:traffic|activity)|complete the (?:security check|captcha)"
    r"|enable javascript and cookies to continue|enable js and disable any ad blocker"
    r"|press (?:&|and) hold to confirm|think you were a bot|incapsula incident id"
    r"|you have been blocked|review the security of your connection|i(?:'m| am) not a robot"
    r"|sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind"
    r"|vous (?:êtes (?:un )?humain|n'êtes pas un robot)"
    r"|(?:eres|es) un (?:ser )?humano|no (?:eres|es) un robot|(?:sei|essere) un (?:essere )?umano"
    r"|non sei un robot|você (?:é humano|não é um robô)|(?:u|je) (?:een mens|geen robot) bent"
    r"|du (?:inte är|ikke er) en robot|nie jesteś robotem|jesteś człowiekiem|вы не робот"
    r"|ロボットでは(?:ない|ありません)|人間であることを確認",
    words=r"\b(?:ro)?bots?\b|captcha|browser|secur|verif|vérif|cloudflare|ray id|javascript|cookie"
    r"|traffic|request|network|automat|block|access|second|sekund|segundo|reference|ip address"
    r"|support|sicherheit|sécurité|seguridad|connexion|verbindung|ブラウザ|セキュリティ|確認",
    slack=150,
)

CONSENT = Wall(
    "consent wall",
    "The site showed a cookie consent wall in place of the article; open it in a browser.",
    titles=r"before you continue(?: to .{1,30})?|we (?:value|care about|respect) your privacy"
    r"|your privacy(?: choices| settings)?|(?:cookie )?consent|cookie (?:settings|wall|notice)"
    r"|bevor sie (?:zu .{1,30} weitergehen|fortfahren)|(?:cookie|datenschutz)[- ]?einstellungen"
    r"|avant (?:de continuer|d'accéder à .{1,30})|antes de (?:continuar|ir a .{1,30})"
    r"|prima di continuare.{0,30}|voordat je verdergaat.{0,30}|.{0,20}privacy gate",
    phrases=r"\b(?:we|(?:this|our) (?:web)?site)\b[^.]{0,60}\b(?:uses?|stores?) "
    r"(?:(?:[\w-]+ ){1,2}and )?(?:[\w-]+ ){0,2}cookies"
    r"|we and our (?:\d+ )?partners"
    r"|(?:please|must|need to) (?:accept|allow|consent to)[^.]{0,30}cookies"
    r"|accept (?:all |our )?cookies to (?:continue|read|view)"
    r"|you (?:agree|consent) to[^.]{0,30}cookies"
    r"|\b(?:wir|diese (?:web)?s[ei]+te)\b[^.]{0,60}(?:verwende|nutz|setz)[^.]{0,40}cookies"
    r"|(?:verwenden|nutzen|setzen) wir[^.]{0,40}cookies|wir und unsere (?:\d+ )?partner"
    r"|mit werbung (?:und tracking|weiterlesen)|(?:utilisons|ce site utilise)[^.]{0,40}cookies"
    r"|nous et nos (?:\d+ )?partenaires|nos partenaires et nous|nosotros y nuestros (?:\d+ )?socios"
    r"|(?:utilizamos|usamos|(?:sitio|site|web) (?:utiliza|usa))[^.]{0,40}cookies"
    r"|(?:utilizziamo|usiamo|sito (?:web )?(?:utilizza|usa))[^.]{0,40}cookie|noi e i nostri partner"
    r"|(?:\b(?:wij|we) (?:\w+ ){0,3}(?:gebruik|plaats)|gebruiken (?:wij|we)"
    r"|site gebruikt)[^.]{0,40}cookies"
    r"|\bvi (?:\w+ ){0,3}(?:använder|bruger|bruker)[^.]{0,40}(?:cookies|kakor|informasjonskapsler)"
    r"|(?:używamy|wykorzystujemy|korzystamy|strona (?:używa|korzysta))[^.]{0,40}cookie"
    r"|мы используем[^.]{0,40}(?:cookie|куки)"
    r"|(?:cookie|クッキー)[^。]{0,20}を(?:使用|利用)し(?:てい|ており)?ます",
    words=r"cookie|consent|consens|priva|partner|partenaire|socios|parceiro|personali|personnali"
    r"|accept|acept|accett|aceit|akzept|reject|\bagree|\bads?\b|advertis|tracking|settings|choices"
    r"|preferenc|\bdata\b|daten|données|datos|\bdati\b|dados|einwillig|zustimm|widerruf|werb"
    r"|einstellung|publici|pubblici|toestemming|akkoord|samty[ck]|godkänn|zgod|соглас|our services"
    r"|measure|identifier|device|クッキー|同意|広告|プライバシー",
)

PAYWALL = Wall(
    "paywall",
    "The article is behind a paywall: the page holds only its first lines.",
    titles=r"subscribe to (?:read|continue)(?: reading)?|subscription required|subscribers only",
    phrases=r"(?:subscribe|subscription|become a (?:paid |paying )?(?:member|subscriber)|upgrade)"
    r"[^.]{0,30} to (?:continue|keep reading|read (?:th|on|more)|unlock)"
    r"|to (?:continue|keep|finish) reading[^.]{0,40}subscri|already a (?:paid )?subscriber"
    r"|(?:article|story|content|post) is (?:only |exclusively )?(?:available|reserved|exclusive"
    r"|for)[^.]{0,30}(?:subscribers|members)"
    r"|you(?:'ve| have) (?:reached|read|used)[^.]{0,40}free (?:art|stor)"
    r"|weiterlesen mit|nur für abonnenten|(?:sind )?(?:bereits|schon) (?:digital-)?abonnent"
    r"|jetzt abonnieren und weiterlesen|um (?:diesen artikel |den artikel )?weiter ?zu ?lesen"
    r"|réservée? aux abonnés|abonnez-vous pour (?:lire|continuer)|déjà abonné"
    r"|(?:exclusivo|solo) para (?:suscriptores|assinantes)"
    r"|suscríbete para (?:seguir|continuar|leer)"
    r"|riservato agli abbonati|abbonati per (?:continuare|leggere)|assine para continuar"
    r"|(?:alleen|exclusief) voor abonnees|för prenumeranter|kun for abonnenter|dla prenumeratorów"
    r"|только (?:для )?подписчик|有料会員(?:限定|記事)|会員限定(?:記事|です)|有料記事です",
    words=r"subscri|member|sign in|log in|access|trial|cancel|per (?:month|week|year)|journalism"
    r"|\babo|abbona|suscri|assin|prenumer|подпис|会員|購読",
    slack=500,
)

SIGN_IN = Wall(
    "sign-in wall",
    "The site asks its readers to sign in before it shows this page.",
    titles=r"(?:log|sign)[ -]?(?:in|up)(?: (?:to|or) .{1,30}| required)?|anmeld(?:en|ung)|einloggen"
    r"|connexion|se connecter|iniciar? sesión|accedi|entrar|inloggen|logga in|log ind|logg inn"
    r"|zaloguj się|logowanie|вход|ログイン",
    phrases=r"(?:log|sign) ?in\b[^.]{0,30} to (?:continue|view|see|read|access)"
    r"|you (?:must|need to) (?:be )?(?:logged|signed|log|sign) in(?! to (?:post|comment|reply"
    r"|leave))"
    r"|melden sie sich an, um|connectez-vous pour|inici[ae] sesión para"
    r"|accedi per (?:continuare|vedere)"
    r"|faça login para|log in om|logga in för att|zaloguj się, aby|войдите, чтобы"
    r"|ログインしてください"
    r"|ログインが必要",
    words=r"(?:log|sign) ?(?:in|up)|passwor|e-?mail|account|username|terms|privacy|konto|anmeld"
    r"|compte|mot de passe|cuenta|contraseña|senha|wachtwoord|hasło|пароль|パスワード|アカウント",
)

MISSING = Wall(
    "not found",
    "The site answered with its page for things that are not found.",
    titles=r"(?:(?:oops|sorry|error|fehler|erreur|errore?)\W{0,3})?(?:404\W{0,3}(?:error)?"
    r"|(?:404\W{0,3})?(?:(?:(?:page|article|post|file|content|site) )?not found|nothing found"
    r"|(?:th(?:is|at|e) )?page (?:can't|cannot|could not) be found|(?:seite )?nicht gefunden"
    r"|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina non trovata"
    r"|pagina niet gevonden|sidan (?:hittades inte|kunde inte hittas)|siden blev? ikke fun[dn]et"
    r"|nie znaleziono strony|страница не найдена|(?:お探しの)?ページが見つかりません(?:でした)?)"
    r"(?:\W{1,3}404\)?)?)",
    phrases=r"(?:page|article|post|story) (?:that )?you(?:'re| are| were|'ve| have)? (?:looking for"
    r"|requested)[^.]{0,30}(?:not|n't|no longer|removed|moved)"
    r"|(?:can't|cannot|couldn't|could not) (?:seem to )?find (?:the|that|this) page"
    r"|this (?:page|article|post|story|content) (?:does(?: not|n't) exist|(?:is no longer"
    r"|isn't) available"
    r"|has been (?:removed|deleted)|could not be found)|seite[^.]{0,30}(?:nicht gefunden"
    r"|existiert nicht)"
    r"|page[^.]{0,30}(?:n'existe (?:pas|plus)|est introuvable)|p[aá]gina[^.]{0,30}(?:no|não) existe"
    r"|pagina[^.]{0,30}(?:non esiste|bestaat niet)|strona[^.]{0,30}nie istnieje"
    r"|ページ[はが][^。]{0,10}見つかりません",
    words=r"\bpage|seite|p[aá]gina|search|such|home|\blink|\burl|address|404|ページ",
    slack=100,
    slack_under_title=3000,
    dead=True,
)

PARKED = Wall(
    "parked domain",
    "The site is gone: its domain is parked or for sale.",
    titles=r"[\w.-]{1,60}\.\w{2,12} is for sale|domain (?:is )?(?:for sale|parked|expired)"
    r"|parked domain|account suspended|welcome to nginx",
    phrases=r"(?:this|the) domain(?: name)?(?: \S{1,60})? (?:is|may be|has) (?:for sale|parked"
    r"|expired)"
    r"|buy this domain|(?:page|domain) is parked|this account has been suspended"
    r"|diese domain (?:steht zum verkauf|kaufen|wurde geparkt)"
    r"|ce (?:nom de )?domaine est (?:à|en) vend?"
    r"|este dom[ií]nio (?:está|puede estar) (?:a la|en|à) ven[td]a|questo dominio è in vendita"
    r"|(?:dit domein|deze domeinnaam) is te koop|domena (?:jest )?na sprzedaż|домен прода[её]тся"
    r"|このドメイン[はを][^。]{0,20}(?:販売|売り|購入)",
    words=r"domain|domein|dom[ií]nio|offer|price|related|sponsor|payment|transfer|ドメイン",
    slack=300,
    dead=True,
)

SCRIPTS_ONLY = Wall(
    "script-only page",
    "The page has no text until its JavaScript runs; open it in a browser.",
    titles=r"javascript (?:is )?(?:required|disabled|not available)|loading",
    phrases=r"(?:enable|turn on|activate|requires?|needs?|without) javascript"
    r"|javascript (?:is|must be|needs to be) (?:disabled|required|not (?:available|enabled)"
    r"|enabled|turned)"
    r"|aktivieren sie javascript|javascript[^.]{0,30}(?:aktivier|inschakel|ingeschakeld)"
    r"|(?:activ|habilit|a[bt]+i[lv]|aktiver|włącz|включ|schakel)\w{0,8} (?:\w{1,3} )?javascript"
    r"|javascript\s?[をが](?:有効|無効)",
    words=r"javascript|browser|navigateur|navegador|loading|help center|ブラウザ",
)

WALLS = (BOT_CHECK, CONSENT, MISSING, PARKED, PAYWALL, SIGN_IN, SCRIPTS_ONLY)


class Signs:
    """What a page shows of itself apart from its article. Most are judged by their titles alone."""

    def __init__(self, tree: HtmlElement) -> None:
        self._tree = tree
        headings = (tree.find(".//title"), tree.find(".//h1"))
        titles = [_plain(one_line(each.text_content())) for each in headings if each is not None]
        self.titles = [part.strip(_STOPS) for each in titles for part in (each, *parts_of(each))]

    @cached_property
    def shown(self) -> str:
        return _unquoted(shown_text(self._tree)[:_SEARCHED_CHARACTERS])

    @cached_property
    def scripts(self) -> list[str]:
        return [script.get("src") or script.text or "" for script in self._tree.iter("script")]

    @property
    def is_post(self) -> bool:
        """Whether it has a headline within an <article>, or else nothing to press."""
        return bool(self._tree.xpath("//article//h1 or not(//button or //form or //script)"))


def could_be_wall(title: str, text: str) -> bool:
    """Rule out most articles cheaply. Only notices, offers and lists of other stories run long."""
    size = len(text.encode())
    if not _USUAL_WALL < size <= _LONGEST_WALL:
        return size <= _USUAL_WALL
    text = text.lower()
    mentions = sum(map(text.count, _LONG_WALL_WORDS))
    return mentions >= 2 or bool(re.fullmatch(MISSING.titles, _plain(title).strip(_STOPS)))


def verdict(signs: Signs, text: str) -> ReadError | None:
    """Return the wall that a page whose body is `text` turns out to be, if it is one."""
    sentences = _SENTENCE_END.split(_unquoted(text))
    wall = next((wall for wall in WALLS if _fits(wall, signs, sentences)), None)
    if wall is None and not _prose(text.splitlines()) and signs.scripts:
        wall = BOT_CHECK if _has_challenge(signs) else SCRIPTS_ONLY
    return ReadError(wall.reason, wall.message, dead=wall.dead) if wall else None


def is_bot_check(tree: HtmlElement) -> bool:
    """Whether a page that came with an error status is a bot check."""
    signs = Signs(tree)
    return _has_challenge(signs) or _is_titled(BOT_CHECK, signs) or _says(BOT_CHECK, signs.shown)


def seems_dead(tree: HtmlElement) -> bool:
    """Whether a page says that what was here is gone. It judges without extracting the body."""
    signs = Signs(tree)
    is_short = len(signs.shown) <= _LONGEST_WALL
    return any(
        _is_titled(wall, signs) or (is_short and _says(wall, signs.shown))
        for wall in WALLS
        if wall.dead
    )


def led_to_index(saved: str, url: str, title: str, tree: HtmlElement) -> bool:
    """Whether a link to one article ended at `url`, on a page that only lists others."""
    # The addresses are asked first, as they settle most redirects without a walk over the page.
    return lost_its_article(saved, url, title, is_listing=True) and (
        is_index_address(url) or lists_stories(tree, url)
    )


def lists_stories(tree: HtmlElement, url: str) -> bool:
    """Whether a page is mostly headlines that lead to its site's other pages, and their teasers."""
    body = "[not(ancestor::nav or ancestor::aside or ancestor::footer)]"
    headlines = {
        target
        for link in tree.xpath(
            f"//a[@href]{body}[not(ancestor::p) or not(../text()[normalize-space()])]"
        )
        if len(one_line(link.text_content()).encode()) >= _SHORTEST_HEADLINE
        and (target := (web_address(url, link.get("href")) or "").partition("#")[0])
        and target != url
        and same_site(target, url)
    }
    # A teaser stands beside its headline, where an article's paragraphs stand together.
    prose: Counter[HtmlElement] = Counter()
    for paragraph in tree.xpath(f"//p{body}"):
        heading = paragraph.xpath("preceding-sibling::*[not(self::p)][1][.//a or self::a]")
        prose[heading[0] if heading else paragraph.getparent()] += len(paragraph.text_content())
    for post in tree.xpath(f"//div[br]{body}"):  # a forum parts its paragraphs with line breaks
        prose[post] += sum(len(text.strip()) for text in post.xpath("text()"))
    return len(headlines) >= _FEWEST_STORIES and max(prose.values(), default=0) <= _LONGEST_TEASER


def _fits(wall: Wall, signs: Signs, sentences: list[str]) -> bool:
    prose = _prose(sentences)
    if _is_titled(wall, signs):
        return _other_prose(wall, sentences) <= wall.slack_under_title
    if wall is CONSENT and _is_about_cookies(signs):
        return False
    if any(_says(wall, sentence) for sentence in sentences):
        others = _other_prose(wall, sentences)
        # A long consent notice has sentences of every kind, so its slack grows with it.
        return others <= max(wall.slack, prose * _STRAY_SHARE if wall is CONSENT else 0)
    # The notice may have been left out of the text as clutter.
    if wall is PAYWALL and len(" ".join(sentences).encode()) <= wall.slack:
        return _says(wall, signs.shown) or any(map(_NOT_FREE.search, signs.scripts))
    return not prose and _says(wall, signs.shown)


def _other_prose(wall: Wall, sentences: list[str]) -> int:
    return _prose([s for s in sentences if not re.search(wall.words, s) and not _says(wall, s)])


def _is_about_cookies(signs: Signs) -> bool:
    """Whether this is a post with cookies in its headline: all its sentences may be a notice's."""
    is_in_headline = any(
        "cookie" in title and len(parts_of(title)) == 1 and title.count(" ") > 1
        for title in signs.titles
        if not _says(CONSENT, title)
    )
    return is_in_headline and signs.is_post


def _is_titled(wall: Wall, signs: Signs) -> bool:
    return any(re.fullmatch(wall.titles, title) for title in signs.titles)


def _says(wall: Wall, text: str) -> bool:
    return bool(re.search(wall.phrases, text))


def _has_challenge(signs: Signs) -> bool:
    return any(map(_CHALLENGE.search, signs.scripts))


def _prose(sentences: list[str]) -> int:
    """Count the bytes in whole sentences, as against labels and menu entries."""
    sizes = (len(sentence.encode()) for sentence in sentences)
    return sum(size for size in sizes if size >= _SHORTEST_SENTENCE)


def _unquoted(text: str) -> str:
    return _QUOTATION.sub(" ", _plain(text))


def _plain(text: str) -> str:
    return re.sub(r"(?<=\w)’(?=\w)", "'", text.lower())
