import subprocess
import sys

import pytest

from nutgraf.text.language import detect_language

FERRY = {
    "de": "Die Fähre zu den Inseln fällt ab Montag für sechs Wochen aus, weil die Rampe rostet.",
    "es": "El transbordador a las islas dejará de funcionar el lunes durante seis semanas.",
    "fr": "Le bac vers les îles sera arrêté pendant six semaines à partir de lundi prochain.",
    "ja": "離島へのフェリーは月曜日から六週間運休します。",
    "ko": "섬으로 가는 여객선은 월요일부터 6주 동안 운항을 중단합니다.",
    "nl": "De veerboot naar de eilanden vaart vanaf maandag zes weken niet meer.",
    "pl": "Prom na wyspy nie będzie kursował przez sześć tygodni, począwszy od poniedziałku.",
    "ru": "Паром на острова не будет ходить шесть недель, начиная с понедельника.",
    "zh": "开往外岛的渡轮将从星期一起停航六个星期，可用 Python API 查询。",
}


@pytest.mark.parametrize("language", FERRY)
def test_other_languages(language):
    assert detect_language(FERRY[language]) == language
    assert detect_language(FERRY[language].upper()) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Ferry",
        "Café résumé",
        "Q3 revenue up 14%. EBITDA margin 23%. Capex flat. Guidance raised.",
        "Patient denies dyspnea, nausea, angina. Metformin 500 mg po bid.",
        "kubectl apply -f pod.yaml\nkubectl get pods\nsudo apt install nginx",
        "Real Madrid beat Atlético de Madrid in La Liga.",
        "The sign on the pier said 停航, which means that the ferry has stopped.",
    ],
)
def test_short_or_technical_english_stays_english(text):
    assert detect_language(text) == "en"


def test_the_body_outweighs_an_abstract():
    abstract = "The ferry to the islands will stop, and the trust has not said when it resumes.\n\n"
    assert detect_language(abstract * 3 + f"{FERRY['de']} " * 60) == "de"


def test_plain_english_does_not_load_the_classifier():
    code = (
        "import sys; from nutgraf.text.language import detect_language as detect;"
        "detect('The ferry will stop on Monday, and the post will go by launch.');"
        "sys.exit('py3langid' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
