"""Prose with all that makes the end of a line hard to judge."""

PARAGRAPHS = [
    "The ferry left at dawn with Mr. Okafor at the wheel, and crossed to the other side of the "
    "lake before the wind rose. Nobody on board had heard of the U.S. Geological Survey, whose "
    "report said this: The water is falling by an inch a year. Dr. Lindqvist, who wrote it, had "
    "posted her figures at https://example.org/surveys/lake-levels/2019/summary and gone home.",
    '"Is that so?" asked the miller. He had a well-made door-handle in one hand and a list in '
    "the other, and he did not put down either of them. The mill closed in 1931. It reopened "
    "under Mrs. Abernathy-Cole, who bought sacks, ropes, pulleys, etc. from St. Albans and paid "
    "for them in flour.",
    "It rained.",
    "By the autumn the channel was too shallow for anything but a punt, so the council of North "
    "Haverbrook met Gov. Tanaka and the Army Corps of Engineers on Oct. 12 at 9 a.m. They talked "
    "until the lamps were lit (see Fig. 3 for the plan), and then they voted to dig.",
]
