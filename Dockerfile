# constraints.txt holds the versions that are tested, on this Python.
FROM python:3.11-slim AS build
RUN python -m venv /opt/graphgonet
ENV PATH=/opt/graphgonet/bin:$PATH
# "login,torch" adds PyTorch, which only training on a GPU needs.
ARG EXTRAS=login
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"
RUN python -m graphgonet_core.cli.precompile

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 graphgonet
COPY --from=build /opt/graphgonet /opt/graphgonet
ENV PATH=/opt/graphgonet/bin:$PATH
USER 10001
WORKDIR /home/graphgonet
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8501), 5)"]
# Listening on every interface, the server starts only with --demo or --sign-in.
ENTRYPOINT ["graphgonet", "serve", "--host", "0.0.0.0", "--port", "8501"]
CMD ["--demo"]
