"""A report's last paragraph, for the methods of a paper: its settings, and whom to cite."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .._base.version import __version__


class Work(NamedTuple):
    """A publication, with the words by which a sentence shows that it uses its method."""

    words: str
    method: str
    citation: str
    reference: str


WORKS = (
    Work(
        "EyeMMV",
        "EyeMMV",
        "Krassanakis et al. (2014)",
        "Krassanakis, V., Filippakopoulou, V., & Nakos, B. (2014). EyeMMV toolbox: An eye movement "
        "post-analysis tool based on a two-step spatial dispersion threshold for fixation "
        "identification. Journal of Eye Movement Research.",
    ),
    Work(
        "I-DT|I-VT",
        "I-DT and I-VT",
        "Salvucci & Goldberg (2000)",
        "Salvucci, D. D., & Goldberg, J. H. (2000). Identifying fixations and saccades in "
        "eye-tracking protocols. Symposium on Eye Tracking Research & Applications, 71-78.",
    ),
    Work(
        "CC|SIM|KL|NSS|AUC",
        "the metrics of maps",
        "Bylinskii et al. (2019)",
        "Bylinskii, Z., Judd, T., Oliva, A., Torralba, A., & Durand, F. (2019). What do different "
        "evaluation metrics tell us about saliency models? IEEE Transactions on Pattern Analysis "
        "and Machine Intelligence, 41, 740-757.",
    ),
    Work(
        "MIT benchmark",
        "the centre prior",
        "Judd et al. (2012)",
        "Judd, T., Durand, F., & Torralba, A. (2012). A benchmark of computational models of "
        "saliency to predict human fixations.",
    ),
    Work(
        "EyeTrackUAV2",
        "the design of the analysis",
        "Perrin et al. (2020)",
        "Perrin, A.-F., Krassanakis, V., Zhang, L., Ricordel, V., Perreira Da Silva, M., & "
        "Le Meur, O. (2020). EyeTrackUAV2: a large-scale binocular eye-tracking dataset for UAV "
        "videos. Drones, 4.",
    ),
    Work(
        "SI and TI",
        "SI and TI",
        "ITU-T (2008)",
        "ITU-T (2008). Recommendation P.910: Subjective video quality assessment methods for "
        "multimedia applications.",
    ),
    Work(
        "Ecological Sampling",
        "Ecological Sampling",
        "Boccignone & Ferraro (2014)",
        "Boccignone, G., & Ferraro, M. (2014). Ecological sampling of gaze shifts. IEEE "
        "Transactions on Cybernetics, 44(2).",
    ),
    Work(
        "Student-t mixture",
        "the Student-t mixture",
        "Archambeau & Verleysen (2007)",
        "Archambeau, C., & Verleysen, M. (2007). Robust Bayesian clustering. Neural Networks, "
        "20(1), 129-138.",
    ),
    Work(
        "α-stable",
        "the fit of α-stable laws",
        "Koutrouvelis (1980)",
        "Koutrouvelis, I. (1980). Regression-type estimation of the parameters of stable laws. "
        "Journal of the American Statistical Association, 918-928.",
    ),
)


def methods_paragraph(sentences: Sequence[str]) -> tuple[str, list[str]]:
    """Return the paragraph with its citations, and the references for them.

    Examples
    --------
    >>> paragraph, references = methods_paragraph(["Fixations are EyeMMV's"])
    >>> paragraph.partition("Fixations")[2], len(references)
    (" are EyeMMV's. The sources are Krassanakis et al. (2014) for EyeMMV.", 1)
    """
    text = " ".join(
        f"{each[:1].upper() if each[:1].isascii() else each[:1]}{each[1:].rstrip('.')}."
        for each in dict.fromkeys([f"The analysis was made with ecogaze {__version__}", *sentences])
    )
    cited = [work for work in WORKS if re.search(rf"\b({work.words})\b", text)]
    if cited:
        text += f" The sources are {'; '.join(f'{w.citation} for {w.method}' for w in cited)}."
    return text, sorted(work.reference for work in cited)
