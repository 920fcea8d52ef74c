"""The same six needs in several languages: three about a parcel, and then three about a password."""
# ruff: noqa: RUF001

import json

NEEDS = {
    "en": [
        "My parcel has still not arrived, although I ordered it two weeks ago.",
        "Where is my parcel? The delivery is very late.",
        "The courier has lost my parcel, and nobody can tell me where.",
        "I have forgotten my password and cannot log in any more.",
        "Please reset my password, because the login does not work.",
        "My password is refused every time that I try to sign in.",
    ],
    "de": [
        "Mein Paket ist immer noch nicht angekommen, obwohl ich vor zwei Wochen bestellt habe.",
        "Wo ist mein Paket? Die Lieferung ist sehr spät.",
        "Der Kurier hat mein Paket verloren, und niemand kann mir sagen, wo.",
        "Ich habe mein Passwort vergessen und kann mich nicht mehr anmelden.",
        "Bitte setzen Sie mein Passwort zurück, weil die Anmeldung nicht funktioniert.",
        "Mein Passwort wird bei jeder Anmeldung abgelehnt.",
    ],
    "ja": [
        "二週間前に注文した荷物がまだ届いていません。",
        "私の荷物はどこですか？配達がとても遅れています。",
        "配送業者が荷物を紛失してしまいました。",
        "パスワードを忘れてログインできません。",
        "ログインできないので、パスワードを再設定してください。",
        "ログインするたびにパスワードが拒否されます。",
    ],
    "ko": [
        "이 주 전에 주문한 소포가 아직 도착하지 않았어요.",
        "제 소포가 어디에 있나요? 배송이 너무 늦어요.",
        "배송 기사님이 제 소포를 잃어버렸어요.",
        "비밀번호를 잊어버려서 로그인을 할 수 없어요.",
        "로그인이 안 되니 비밀번호를 재설정해 주세요.",
        "로그인할 때마다 비밀번호가 틀렸다고 나와요.",
    ],
    "th": [
        "พัสดุที่สั่งไว้เมื่อสองสัปดาห์ก่อนยังมาไม่ถึงเลย",
        "พัสดุของฉันอยู่ที่ไหน การจัดส่งล่าช้ามาก",
        "บริษัทขนส่งทำพัสดุของฉันหาย",
        "ฉันลืมรหัสผ่านและเข้าสู่ระบบไม่ได้",
        "ช่วยตั้งรหัสผ่านใหม่ให้หน่อย เพราะเข้าสู่ระบบไม่ได้",
        "รหัสผ่านของฉันถูกปฏิเสธทุกครั้งที่เข้าสู่ระบบ",
    ],
    "zh": [
        "我两周前订的包裹到现在还没有送到。",
        "我的包裹在哪里？配送实在太慢了。",
        "快递公司把我的包裹弄丢了，没人知道在哪儿。",
        "我忘记了密码，现在无法登录。",
        "请帮我重置密码，因为我登录不了。",
        "每次登录的时候都提示我的密码错误。",
    ],
}


def rows_of(texts):
    """A conversation of one turn for each text."""
    return [{"dialogue_id": str(at), "speaker": "user", "text": text} for at, text in enumerate(texts)]


def write_log(path, texts):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows_of(texts)))
    return path
