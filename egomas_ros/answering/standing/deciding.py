class Decider:
    least_alike = 0.2

    def warm_up(self, context):
        pass

    def upheld(self, context, found):
        return [c for c in found if c.by != "meaning"]
