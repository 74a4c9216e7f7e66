"""Rewrite a syntax tree in memory, so that its statements and calls report to the recorder."""

from __future__ import annotations

import ast
from typing import Any, Callable  # noqa: UP035

RECORDER = "_unfooled_"
COLLECTING = {"append", "extend", "add", "remove"}


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def bound(node: ast.AST) -> list[str]:
    """The variables that an assignment binds."""
    targets = getattr(node, "targets", [getattr(node, "target", ast.Pass())])
    names = [name for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _hook(name: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name(RECORDER, ast.Load()), name, ast.Load())
    return ast.Call(function, [a if isinstance(a, ast.expr) else ast.Constant(a) for a in arguments], [])


def _operand(node: ast.expr) -> ast.expr:
    return _hook("operand", node) if isinstance(node, (ast.Subscript, ast.Attribute)) else node


def _shape(target: ast.expr) -> tuple:
    """The nesting of `a, (b, c)`, as empty tuples."""
    return tuple(map(_shape, target.elts)) if isinstance(target, (ast.Tuple, ast.List)) else ()


def _only_imports(body: list[ast.stmt]) -> bool:
    return all(isinstance(part, (ast.Import, ast.ImportFrom)) for part in body)


def _loaded(body: list[ast.stmt]) -> tuple:
    nodes = [node for part in body for node in ast.walk(part)]
    names = (_dotted(node) for node in nodes if isinstance(getattr(node, "ctx", None), (ast.Load, ast.Del)))
    return tuple(dict.fromkeys(filter(None, names)))


def _is_fallback(node: ast.Try, handler: ast.ExceptHandler) -> bool:
    """Whether the handler assigns every name that was to be assigned."""
    tried = [set(bound(part)) for part in node.body]
    instead = {name for part in handler.body for name in bound(part)}
    return all(names and names <= instead for names in tried)


def _catches_all(handler: ast.ExceptHandler) -> bool:
    names = map(_dotted, ast.walk(handler.type or ast.Name("Exception")))
    return bool({"Exception", "BaseException"}.intersection(names))


def _collection(node: ast.AST) -> str | None:
    """The list or set that a statement such as `kept.append(name)` changes."""
    method = getattr(getattr(node, "value", None), "func", None)
    changes = isinstance(node, ast.Expr) and getattr(method, "attr", "") in COLLECTING
    return _dotted(method.value) if method and changes else None


class Rewriter(ast.NodeTransformer):
    """`y = f(x)` becomes `with step(...): y = call(f)(x); y = bind(y)`."""

    def __init__(self, file: str, cell: int, in_copy: Callable[[str], str]) -> None:
        self.in_copy = in_copy
        self.tested: list[str] = []
        """The names in the conditions that the current statement lies under."""
        self.file = file
        self.cell = cell

    def _step(self, node: Any, body: list[Any]) -> ast.AST:
        names = tuple(dict.fromkeys(filter(None, map(_dotted, ast.walk(node)))))
        loaded = {_dotted(n) for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Load)}
        if isinstance(node, ast.AugAssign):
            loaded.add(_dotted(node.target))
        reads = tuple(name for name in names if name in loaded)
        assigned = tuple(bound(node))
        if collection := _collection(node):
            assigned = (collection,)
            reads += tuple(self.tested)
        self.generic_visit(node)
        if isinstance(node, ast.Return):
            node.value = _hook("returning", node.value)
        step = _hook("step", (self.file, self.cell, node.lineno), reads, names, assigned)
        return ast.copy_location(ast.With([ast.withitem(step, None)], [node, *body]), node)

    def _assignment(self, node: Any) -> ast.AST:
        if node.value is None:
            return node
        rebind = [
            ast.Assign([ast.Name(name, ast.Store())], _hook("bind", ast.Name(name, ast.Load())))
            for name in bound(node)
        ]
        target = getattr(node, "targets", [None])[0]
        if isinstance(target, (ast.Tuple, ast.List)):
            step: Any = self._step(node, rebind)
            node.value = _hook("unpacked", node.value, _shape(target))
            return step
        return self._step(node, rebind)

    visit_Assign = visit_AugAssign = visit_AnnAssign = _assignment

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return node if isinstance(node.value, ast.Constant) else self._step(node, [])

    def visit_Return(self, node: ast.Return) -> ast.AST:
        return self._step(node, []) if node.value else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Only methods are rewritten: an enumeration lets no name be bound twice."""
        node.body = [self.visit(part) if isinstance(part, ast.FunctionDef) else part for part in node.body]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if _dotted(node.func) == "zip":
            node.args = list(map(_operand, node.args))
        node.func = _hook("call", node.func, (self.file, self.cell, node.lineno))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in ("best_params_", "best_estimator_"):
            node.value = _hook("chosen_by", node.value)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str):
            node.value = self.in_copy(node.value)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """Only the start of an f-string can begin a path."""
        node.values = [
            part if place and isinstance(part, ast.Constant) else self.visit(part)
            for place, part in enumerate(node.values)
        ]
        return node

    def _guarded(self, node: Any, blanket: bool) -> tuple:
        """What the recorder needs to know of a block whose failure is caught. See `Recorder.swallowed`."""
        return (self.file, self.cell, node.lineno), _loaded(node.body), blanket, len(node.body) > 1

    def visit_Try(self, node: Any) -> ast.AST:
        blocks = [
            (handler, self._guarded(node, _catches_all(handler) and not _is_fallback(node, handler)))
            for handler in ([] if _only_imports(node.body) else node.handlers)
        ]
        self.generic_visit(node)
        for handler, block in blocks:
            handler.body.insert(0, ast.Expr(_hook("handling", block)))
        return node

    visit_TryStar = visit_Try

    def visit_With(self, node: ast.With) -> ast.AST:
        block, items = self._guarded(node, True), [] if _only_imports(node.body) else node.items
        self.generic_visit(node)
        for item in items:
            item.context_expr = _hook("managed", item.context_expr, block)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left = _operand(node.left)
        node.comparators[0] = _operand(node.comparators[0])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):
            node.left = _operand(node.left)
            node.right = _operand(node.right)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        outer = self.tested
        self.tested = [*outer, *filter(None, map(_dotted, ast.walk(node.test)))]
        self.generic_visit(node)
        self.tested = outer
        test = node.test
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Gt, ast.GtE, ast.Lt, ast.LtE)):
            place = (self.file, self.cell, node.lineno)
            test.left = _hook("compared", test.left, place, True)
            test.comparators[0] = _hook("compared", test.comparators[0], place, False)
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        refits = any(isinstance(part, ast.Attribute) and part.attr == "fit" for part in ast.walk(node))
        self.generic_visit(node)
        if refits:
            node.iter = _hook("sweep", node.iter)
        return node


def rewritten(tree: ast.Module, file: str, cell: int, in_copy: Callable[[str], str]) -> Any:
    """The compiled code of a tree, which this uses up."""
    tree = ast.fix_missing_locations(Rewriter(file, cell, in_copy).visit(tree))
    return compile(tree, file, "exec", dont_inherit=True)
