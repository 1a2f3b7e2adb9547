"""Synthetic texts on a few subjects, with no labels that give the subjects away."""

import random

SUBJECTS = {
    "A": "parcel courier tracking delivery doorstep shipment depot postcode driver package",
    "B": "invoice refund charged receipt payment billing overcharge statement credit fee",
    "C": "password login locked reset username token verification browser session signin",
    "D": "battery charger overheating cable voltage socket adapter plug drained watt",
}
CHINESE = {
    "A": "快递 包裹 物流 签收 派送 驿站 运单 仓库",
    "B": "发票 退款 账单 扣费 收据 付款 手续费 金额",
    "C": "密码 登录 验证码 锁定 重置 用户名 注册 邮箱",
}
FILLER = "the my is and it was please with of today again really this have hello thanks"
CHINESE_FILLER = "我的 今天 请问 为什么 还是 谢谢 你好 已经"


def pile(count, subjects="ABC", *, chinese=False):
    """Rows of an id, a text and its subject."""
    rng, rows = random.Random(0), []
    words, filler, space = (CHINESE, CHINESE_FILLER, "") if chinese else (SUBJECTS, FILLER, " ")
    for number in range(count):
        subject = subjects[number % len(subjects)]
        drawn = rng.sample(words[subject].split(), 4) + rng.sample(filler.split(), 4)
        rows.append((f"t{number}", space.join(rng.sample(drawn, len(drawn))), subject))
    return rows
